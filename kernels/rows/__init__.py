"""The rows of a batch, from bytes to arrays and from answers to bytes.

The readers report no errors. They refuse any row that is not plainly right, and Python then reads it.
"""
