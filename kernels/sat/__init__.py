"""A CDCL solver for very many small queries about one circuit (Su, Yang, Ci, Li, Bu and Huang 2025).

It assigns only the variables in a query's cone, and a query may have a clause of its own. Each clause also
has a frame, up to which it holds, so that one solver serves all the frames of IC3.

`cnf.definitions` makes the clauses, `store.new_solver` the solver, and `search` has the queries. Compiled
code works on `pointers(solver)`. No proof rests on this solver: another one checks what it finds.
"""
