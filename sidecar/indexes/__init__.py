"""The indexes of words and vectors, and the decisions that resemble one another."""
