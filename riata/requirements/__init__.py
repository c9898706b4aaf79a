"""Questions about LTL requirements that need no model: satisfiability, implication and equivalence."""
