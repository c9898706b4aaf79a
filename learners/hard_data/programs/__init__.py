"""Scalable designs, each with both verdicts at every size. `catalogue.py` lists them by family."""
