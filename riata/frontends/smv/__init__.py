"""The SMV front end: NuSMV's language, read into one typed transition system."""
