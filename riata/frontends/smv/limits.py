"""The stated limits on SMV text. Expressions and modules may nest to any depth."""

from riata.system.limits import TERMS, WORD_WIDTH

__all__ = ["TERMS", "WORD_WIDTH"]

CHARACTERS = 50_000_000
INSTANCES = 100_000
VARIABLES = 100_000
ARRAY_DEPTH = 32
NUMBER_DIGITS = 4096
TOO_LONG = 10**NUMBER_DIGITS
PSL_LENGTH = 1_000_000
PSL_TOO_LONG = f"written out, this PSL property is longer than the limit of {PSL_LENGTH:,}"
VALIDATION_SECONDS = 60.0
"""For the proof that no expression can fail."""
