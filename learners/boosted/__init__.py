"""Gradient-boosted trees (XGBoost, Chen and Guestrin 2016) on either feature set."""
