"""Simulation of and-inverter graphs, and the search for equal nodes in them."""
