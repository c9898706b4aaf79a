"""The checks that every counterexample passes before it leaves the library. No engine is imported here."""
