"""The wording of warnings and reasons that several engines for transition systems give."""

NO_INITIAL_STATE = "the model has no initial state, so every specification holds vacuously"
NOT_LINEAR = "this CTL formula is not one about single paths; use --engine bdd"
UNSEARCHED = (
    "the model was not searched for dead ends: only infinite paths count, so any path into one is ignored"
)


def idle_trigger(text: str) -> str:
    return f"vacuous: {text[:200]} is never true, so what it implies is never tested"
