"""Finite terms as Boolean circuits, which both BDDs and SAT solvers take."""
