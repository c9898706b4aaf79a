"""A finite transition system as binary decision diagrams."""
