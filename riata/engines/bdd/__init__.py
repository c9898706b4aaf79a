"""Symbolic model checking with BDDs, and guided search."""
