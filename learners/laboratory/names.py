"""The names under which those that learn nothing stand in a comparison."""

PLAIN_LASSOS, AIMED_LASSOS = "no lasso found", "no aimed lasso found"
MAJORITY, EXACT = "majority class", "exact engine"
NO_BUG, PROBES = "no bug found", "probes alone"
RULES = (PLAIN_LASSOS, AIMED_LASSOS, NO_BUG, PROBES, MAJORITY)
