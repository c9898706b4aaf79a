"""Typed terms and the transition systems made of them, whatever language they were written in."""
