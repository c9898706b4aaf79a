"""Why a verdict is what it is: where a formula fails on a run, and whether it holds only vacuously."""

from riata.explanation.vacuity import vacuity_warnings

__all__ = ["vacuity_warnings"]
