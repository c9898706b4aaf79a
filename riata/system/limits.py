"""The stated limits on transition systems and their encodings."""

TERMS = 3_000_000
WORD_WIDTH = 4096
ARRAY_BITS = 2**17
"""The largest array that is written out in bits. A larger one is left to SMT."""
GATES = 5_000_000
BDD_LEVELS = 500_000
"""A third of what a worker's stack has room for."""
SET_MEMBERS = 1_000_000
SUBSET_RANGE = 65_536
"""The values of a range on the left of `in`."""
KRIPKE_STATES = 1_000_000
KRIPKE_TRANSITIONS = 10_000_000
KRIPKE_ATOMS = 4096
