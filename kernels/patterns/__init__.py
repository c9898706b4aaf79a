"""Many formulas on one Kripke structure, where the instances of a pattern share its automaton."""
