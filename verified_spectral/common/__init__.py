"""Errors, checks of arguments, wording and file writing, shared by every layer but the checker."""
