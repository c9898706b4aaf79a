"""State spaces that are given by a successor function, explored on the CPU's cores or on a GPU."""
