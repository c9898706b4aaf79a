"""Which engines get a problem, in what form and for how long."""
