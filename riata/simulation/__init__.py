"""Step-by-step and random simulation of transition systems, as NuSMV's `pick_state` and `simulate` do it."""
