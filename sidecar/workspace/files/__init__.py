"""The records that live in a checkout's files."""
