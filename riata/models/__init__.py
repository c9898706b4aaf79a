"""The kinds of model that front ends make: Kripke structures, transition systems and networks."""
