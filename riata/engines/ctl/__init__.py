"""CTL on Kripke structures, by labelling states."""
