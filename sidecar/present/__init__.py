"""Typed results as JSON and as words, within size budgets."""
