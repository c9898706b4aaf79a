"""Engines for and-inverter graphs."""
