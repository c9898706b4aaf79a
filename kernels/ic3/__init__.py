"""IC3 (Bradley 2011), as property-directed reachability (Eén, Mishchenko and Brayton 2011).

A cube is a run of literals of latches. A lemma is a cube's negation, and holds in every state that can be
reached within as many steps as its frame says. All of it is compiled, as a query takes microseconds.
"""
