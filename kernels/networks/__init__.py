"""Parallel composition of labelled transition systems, by breadth-first search over packed state vectors."""
