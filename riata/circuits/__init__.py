"""Sequential circuits as and-inverter graphs, and the evidence about them."""
