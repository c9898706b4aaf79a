"""The work that each probe may do. Stored weights rely on these, as they rely on the features' names."""

MOST_NODES = 300_000
"""A circuit that has more after its constants are folded is only measured and simulated."""

# Visits to a node, with one word of 64 runs or one ternary value.
TERNARY = 3_000_000
CONJECTURING = 2_000_000
MERGING = 15_000_000
SIMULATION = 10_000_000
SIMULATED_STEPS = 4096
SNAPSHOT_WORDS = 1_000_000

# The SAT solver's work, as `kernels.sat.store.work_done` counts it.
BMC = 4_000_000
INDUCTION = 1_000_000
IC3 = 8_000_000
IC3_ONCE_SETTLED = 2_000_000
"""It then only matters whether IC3 is the quicker engine."""
WALK = 2_000_000

UNROLLED_STEPS = 256
ROUNDS = 12
"""Of k-liveness."""
IC3_PER_STABILISING = 8
"""Its constraints get so many times less work than IC3, counted as queries times nodes."""
STABILISING_NODES = 4000
