"""`riata train` and `riata compare`: splits, runs of learners, their scores and the report."""
