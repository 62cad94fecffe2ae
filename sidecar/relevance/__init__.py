"""Decisions and code: which checks fire on a file, and which decisions concern it."""
