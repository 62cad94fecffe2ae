"""Which of the project's own files an import names.

Each resolver reads the repository through a `Tree`, which follows no link and can't leave the root. What a resolver
works out is kept on that tree, and so lasts for one request.
"""
