"""Networks of processes that synchronise on shared actions, and their properties."""
