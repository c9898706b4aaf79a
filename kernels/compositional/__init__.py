"""Deciding LTL without translating the formula: bounds, then lassos, then state splitting.

Nothing here allocates. All memory is carved from one int64 workspace, which a batch uses again for
problem after problem. `solver` ties the stages together. `kernels.batch` has the first two for a GPU.
"""
