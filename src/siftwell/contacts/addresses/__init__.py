"""Postal addresses of the US, the UK and Australia."""
