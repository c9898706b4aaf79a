"""The graph neural network that reads a formula joined to a circuit. It needs torch."""
