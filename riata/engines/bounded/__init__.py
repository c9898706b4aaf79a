"""Bounded model checking and k-induction, with a SAT or an SMT solver."""
