"""Checks and standard forms of phone numbers, e-mail addresses and postal addresses."""
