import numpy as np
import pytest
from scipy.stats import binomtest

from riata.learners.laboratory.scores import risk_coverage, score, spread
from riata.learners.laboratory.significance import Bootstrap, interval, mcnemar, paired


@pytest.mark.parametrize(("first", "second"), [(0, 5), (12, 3), (4, 4), (300, 260)])
def test_mcnemars_test_is_the_binomial_test(first, second):
    assert mcnemar(first, second) == pytest.approx(binomtest(first, first + second).pvalue)
    assert mcnemar(0, 0) == 1


def test_copies_of_a_problem_do_not_narrow_an_interval():
    rng = np.random.default_rng(0)
    holds, right, families = np.arange(200) % 2 == 0, rng.random((1, 200)) < 0.8, np.arange(200)
    low, high = interval(Bootstrap(families).balanced_accuracies(right, holds))
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(right.var() / 200), rel=0.1)
    copies = Bootstrap(families.repeat(30)).balanced_accuracies(right.repeat(30, axis=1), holds.repeat(30))
    assert interval(copies) == pytest.approx([low, high])


def test_a_few_families_are_resampled_by_problem():
    right = np.random.default_rng(0).random((1, 5000)) < 0.8
    bootstrap = Bootstrap(np.zeros(5000))
    low, high = interval(bootstrap.balanced_accuracies(right, np.arange(5000) % 2 == 0))
    assert bootstrap.unit == "problems"
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(right.var() / 5000), rel=0.1)


def test_a_gain_in_one_family_convinces_only_mcnemars_test():
    families, holds = np.arange(400) // 40, np.arange(400) % 2 == 0
    test = paired(holds * 1.0, (holds ^ (families == 0)) * 1.0, holds, Bootstrap(families))
    assert (test["only_first_right"], test["only_second_right"]) == (40, 0)
    assert test["difference"] == pytest.approx(0.1) and test["interval"][0] == 0
    assert test["mcnemar_p"] < 1e-10 and test["bootstrap_p"] == pytest.approx(2 * 0.9**10, abs=0.06)


def test_seeds_are_averaged_and_not_made_an_ensemble():
    given, holds = np.array([[0.9, 0.1], [0.4, 0.1]]), np.array([True, False])
    assert score(given, holds)["balanced_accuracy"] == 0.75
    assert spread(given, holds) == {"balanced_accuracy": [1, 0.5], "deviation": pytest.approx(0.5**1.5)}


def test_risk_grows_with_the_least_sure_answers_and_ties_are_shared():
    holds = np.array([True] * 9 + [False])
    risks = [point["risk"] for point in risk_coverage(np.linspace(0.99, 0.6, 10), holds)]
    assert risks == pytest.approx([0] * 9 + [0.1])
    assert [point["risk"] for point in risk_coverage(np.ones(10), holds)] == pytest.approx([0.1] * 10)
