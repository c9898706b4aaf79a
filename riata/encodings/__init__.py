"""The circuit, CNF, SMT and BDD forms of a transition system."""
