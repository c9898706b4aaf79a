"""BTOR2, the word-level format of the hardware model checking competition (Niemetz and others 2018)."""
