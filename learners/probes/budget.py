"""The work that each probe may do. Stored weights rely on these, as they rely on the features' names."""

MOST_NODES = 300_000
"""A circuit that has more after its constants are folded is only measured and simulated."""

# Visits to a node, with one word of 64 runs or one ternary value.
TERNARY = 3_000_000
CONJECTURING = 2_000_000
MERGING = 15_000_000
SIMULATION = 6_000_000
SIMULATED_STEPS = 4096
SNAPSHOT_WORDS = 1_000_000

# The SAT solver's work, as `kernels.sat.store.work_done` counts it.
BMC = 5_000_000
INDUCTION = 1_500_000
IC3 = 10_000_000
WALK = 2_000_000

UNROLLED_STEPS = 256
ROUNDS = 12
"""Of k-liveness."""
STABILISING = 1_000_000
"""Queries times nodes."""
STABILISING_NODES = 4000
