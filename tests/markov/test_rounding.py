import random

from riata.markov import Estimate
from riata.rounding import percent_text, probability_text


def test_what_lies_between_0_and_1_reads_so():
    draw = random.Random(1)
    for _ in range(2000):
        tiny = 10 ** -draw.uniform(1, 12)
        for value in (tiny, 1 - tiny):
            shown = float(probability_text(value, is_exact=False, digits=3))
            assert 0 < shown < 1 and abs(shown - value) <= 0.005 * value
    assert [probability_text(x, is_exact=False) for x in (0.0, 1.0)] == ["just above 0", "just below 1"]
    assert [percent_text(x, is_exact=False) for x in (0.0, 0.5, 0.9996)] == [
        "under 0.1%",
        "50.0%",
        "over 99.9%",
    ]


def test_an_estimate_of_nearly_all_runs_is_not_1():
    counts = {"runs": 10**7, "violations": 10**7 - 1, "violation_probability": 1 - 1e-7}
    rest = {"formula": "p", "seconds": 0, "warnings": (), "steps": 1, "seed": 0, "device": "cpu"}
    summary = Estimate(interval=(1 - 4e-7, 1 - 2e-9), confidence=0.95, **counts, **rest).summary
    assert ": 0.9999999 (" in summary and "between 0.9999996 and 0.999999998" in summary
