"""The stated limits on formulas, Kripke structures and circuits. Input past them is refused at once."""

from riata.errors import InputError

FORMULA_CHARACTERS = 10_000_000
REQUIREMENTS = 10_000
OPERATOR_BOUND = 100_000
UNROLLED_LENGTH = 2_000_000
PAST_MONITORS = 5_000
STATES = 2**31 - 2
LABEL_CELLS = 2**32
MODEL_TEXT_BYTES = 2**30
CIRCUIT_NODES = 50_000_000
CIRCUIT_INPUTS = 5_000_000
LISTED_VALUES = 5_000_000
DOCUMENT_DEPTH = 20
ALIASED_VALUES = 2_000_000
LOCATED_CHARACTERS = 5_000_000
NPZ_UNPACKED_BYTES = 16 * 2**30
NPZ_FREE_BYTES = 2**30
NPZ_COMPRESSION_RATIO = 200
LIFTED_LASSO_STEPS = 1_000_000


def require_at_most(amount: int, limit: int, what: str, source: str | None = None) -> None:
    """Refuse `amount` of `what` when it is past `limit`."""
    if amount > limit:
        raise InputError(f"{amount:,} {what} are more than the limit of {limit:,}", source)
