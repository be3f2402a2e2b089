"""Metro 2, in which lenders report accounts to credit bureaus."""
