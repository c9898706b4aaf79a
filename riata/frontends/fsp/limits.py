"""The stated limits on FSP input. Past them it is refused; compositions answer to the memory option."""

CHARACTERS = 2_000_000
NESTING = 100
"""Of brackets."""
DEFINITION_DEPTH = 64
"""Of definitions that use one another."""
LABELS = 1_000_000
"""What one label, set or range may stand for."""
EXPANSION = 2_000_000
"""All that a model's ranges unfold to: labels, local processes and transitions."""
LABEL_CHARACTERS = 100
"""A longer label counts towards that once more for each so many characters."""
FORMULA_NODE_COST = 10
"""What each operator and atom of an unfolded formula counts towards that."""
MONITOR_STEP_COST = 4
"""What a transition of a `constraint` or an `ltl_property` counts towards that, before it is minimised."""
PROCESSES = 10_000
"""In one composition."""
SEQUENTIAL_SECONDS = 60
"""For working out the composite or minimal processes that are parts of sequential compositions."""
MONITOR_SECONDS, MONITOR_BYTES = 10, 2**30
"""For showing that a `constraint` or an `ltl_property` with `<>` or `U` is a safety formula."""
