"""`riata label`: given problems, their mutants and generated programs, labelled by the exact engines."""
