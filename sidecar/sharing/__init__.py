"""Sharing a workspace through git or a team server, and the merge rule."""
