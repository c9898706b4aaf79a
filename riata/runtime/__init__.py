"""Time limits, and the worker processes that can be stopped at them."""
