import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

import riata
from riata.errors import LimitReached
from riata.learners import cards, observation_cache
from riata.learners.datasets import Example
from riata.learners.laboratory import experiments
from riata.learners.observations import Observation
from riata.learners.probes import FEATURES

OWN = """
class Memory:
    name = "=memory"

    def fit(self, train, validation, seed, device, guess=0.9):
        assert device == "cpu" and not {t.family for t in train} & {t.family for t in validation}
        self.seen, self.guess = {id(t.observation) for t in train + validation}, guess

    def probabilities(self, problems):
        assert not any(hasattr(p, "holds") or id(p.observation) in self.seen for p in problems)
        return [self.guess] * len(problems)


class Saved(Memory):
    seen, guess = (), None

    def fit(self, train, validation, seed, guess=0.9):
        self.guess = guess

    def save(self, folder):
        (folder / "guess").write_text(str(self.guess))

    def load(self, folder):
        self.guess = float((folder / "guess").read_text())
"""
CONFIG = """
data = ["rows.jsonl"]
seeds = [0, 1]
folds = 2
device = "cpu"
learners = [
    {learner = "xgboost", rounds = 12, parameters = {eta = 0.5, max_depth = 3, min_child_weight = 0.5}},
    "own.py:Memory",
]
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Eight families of 12 problems, with made-up observations in which every feature tells the verdict.

    In each family the first two are easy, the next two are settled by a probe, and the odd ones hold.
    """

    def observed(task):
        number = task.row["number"]
        if number is None:
            raise LimitReached("there is no circuit")
        settled, features = task.holds if number < 4 else None, np.full(len(FEATURES), task.holds, np.float32)
        return Observation(features, None, "circuit", False, settled is False, settled, ("ic3", "bmc"), 0.01)

    def row(family, number):
        holds, times = number % 2 == 1, {"exact": 0.1}
        if number >= 2:
            times = {"exact": 12.0, "ic3": 3.0 if holds else 7.0, "bmc": 99.0 if holds else 3.0}
        runs = {name: {"seconds": seconds, "end": "decided"} for name, seconds in times.items()}
        about = {"family": family, "number": number, "origin": "public" if family < "e" else "mutant"}
        return {"question": "sat", "formula": "p", "satisfiable": not holds, "runs": runs} | about

    monkeypatch.setattr(observation_cache, "observed", lambda _, task, __: observed(task))
    monkeypatch.setattr("riata.learners.tasks.Task._digest", lambda task: task)
    monkeypatch.chdir(tmp_path)
    rows = [row(family, number) for family in "abcdefgh" for number in range(12)]
    rows += [rows[0] | {"satisfiable": None}, rows[0] | {"number": None}]
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    Path("own.py").write_text(OWN)
    Path("x.toml").write_text(CONFIG)
    return tmp_path


def test_an_experiment_reports_on_unseen_families(cli, folder):
    status, out, err = cli("compare", "x.toml")
    assert status == 0, err
    assert "no verdict: 1 of 98" in out and "no circuit: 1 of 98" in out and "gap closed" in out
    assert "96 of the 96 problems have a model or requirements that the training data has" in out
    figures = json.loads(Path("report.json").read_text())
    hard = figures["pooled"]["hard"]
    assert (hard["problems"], hard["families"], hard["resampled"]) == (80, 8, "families")
    assert {name: row["balanced_accuracy"] for name, row in hard["learners"].items()} == pytest.approx(
        {
            "xgboost-circuit": 1,
            "=memory": 0.5,
            "probes alone": 0.6,
            "no bug found": 0.6,
            "majority class": 0.5,
        }
    )
    assert hard["learners"]["no bug found"]["wrong_holds"] == 32
    assert hard["learners"]["=memory"]["seeds"] == {"balanced_accuracy": [0.5, 0.5], "deviation": 0}
    sizes = {name: table["problems"] for name, table in figures["pooled"].items()}
    assert (sizes["hard, left open by the probes"], sizes["hard, origin mutant"], sizes["all"]) == (
        64,
        40,
        96,
    )
    [test] = [t for t in hard["paired"] if (t["first"], t["second"]) == ("xgboost-circuit", "probes alone")]
    assert test["interval"] == pytest.approx([0.4, 0.4]) and test["mcnemar_p"] == pytest.approx(2 * 0.5**32)
    times = figures["schedules"]["learners"]
    fixed, learned = (times[name]["penalised_seconds"] for name in ("best fixed", "xgboost-schedule"))
    assert times["oracle"]["penalised_seconds"] == 3 < learned < fixed
    assert times["xgboost-schedule"]["gap_closed"] == pytest.approx((fixed - learned) / (fixed - 3))
    table = list(csv.DictReader(Path("report.csv").read_text().splitlines()))
    assert {row["scope"] for row in table} == {"pooled", "family", "schedule"}
    assert sum(row["learner"] == "'=memory" for row in table) == len(sizes) + 8
    assert "Risk against coverage" in Path("report.html").read_text("utf-8")


def test_an_experiment_trains_only_what_is_missing_or_changed(folder):
    def trained(stop=None):
        said = []

        def report(text):
            if text == stop:
                raise KeyboardInterrupt
            said.append(text)

        experiments.run(Path("x.toml"), report)
        return sum(text.endswith("training") for text in said)

    Path("x.toml").write_text(config := CONFIG.partition("learners")[0] + 'learners = ["own.py:Memory"]')
    with pytest.raises(KeyboardInterrupt):
        trained("seed-1-fold-2: =memory: training")
    assert [trained(), trained()] == [1, 0]
    Path("x.toml").write_text(config.replace("[0, 1]", "[0, 1, 2]"))
    next(folder.glob("x.runs/*/*/answers.npz")).write_text("damaged")
    assert trained() == 3
    Path("own.py").write_text(OWN.replace("0.9", "0.8"))
    assert trained() == 6


def test_train_takes_files_and_a_learner_of_ones_own(cli, folder):
    assert (
        cli("train", "rows.jsonl", "-o", "w", "--learner", "own.py:Saved", "--parameter", "guess=0.2")[0] == 0
    )
    assert cli("train", "rows.jsonl", "-o", "w", "--learner", "xgboost", "--rounds", 3)[0] == 0
    assert 0 < cards.read_card(Path("w"), "xgboost-schedule").validation_loss < np.log(2)
    status, out, _ = cli("compare", "rows.jsonl", "--weights", "w", "--learner", "own.py:Saved")
    assert status == 0 and "96 of the 96 problems are of families seen in training" in out
    row = json.loads(Path("report.json").read_text())["pooled"]["hard"]["learners"]["=memory"]
    assert row["brier_score"] == pytest.approx((0.2**2 + 0.8**2) / 2)
    assert "`save`" in cli("train", "rows.jsonl", "-o", "w", "--learner", "own.py:Memory")[2]


def test_an_experiment_on_kripke_structures_keeps_their_splits(cli, data_set, tmp_path):
    learner = '{learner = "xgboost-structural", name = "stumps", rounds = 2, parameters = {max_depth = 1}}'
    (tmp_path / "x.toml").write_text(f"data = ['{data_set}']\nlearners = [{learner}]")
    assert cli("compare", tmp_path / "x.toml", "-o", tmp_path / "r.html")[0] == 0
    figures = json.loads((tmp_path / "r.json").read_text())
    assert figures["pooled"]["all"]["problems"] == len((data_set / "test.jsonl").read_text().splitlines())
    assert list(figures["risk_coverage"])[:2] == ["stumps", "no lasso found"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("folds = 2", "folds = ", "x.toml, line 4, column 9: this is not valid TOML"),
        ("folds = 2", "folds = 1", "at `folds`"),
        ("folds = 2", "fold = 2", "unknown field `fold`"),
        ("folds = 2", "folds = 2\ntest = ['rows.jsonl']", "give one of them"),
        ("[0, 1]", "[1, 1]", "a seed twice"),
        ("rounds = 12", "rounds = 'many'", "at `learners[0].rounds`"),
        ("eta = 0.5", "speed = 1", "no hyperparameter 'speed'"),
        ("max_depth = 3", "max_depth = -1", "XGBoost refuses the settings: value -1"),
        ("eta = 0.5", "eta = 'fast'", "'eta' cannot be 'fast'"),
        ('"own.py:Memory"', '"svm"', "at `learners[1]`"),
        ('"own.py:Memory"', '"xgboost-circuit"', "two learners are called"),
        ('"own.py:Memory"', '"xgboost-probing"', "is for Kripke structures"),
        ("rows.jsonl", "none.jsonl", "none.jsonl: cannot read"),
    ],
)
def test_a_faulty_experiment_is_refused(cli, folder, old, new, cause):
    Path("x.toml").write_text(CONFIG.replace(old, new))
    status, _, err = cli("compare", "x.toml")
    assert status == 2 and cause in err and not Path("report.html").exists()


def test_a_kripke_family_is_not_taken_for_one_of_the_shipped_circuits(cli, tmp_path):
    model = {"states": {"a": ["p"]}, "initial": ["a"], "transitions": []}
    rows = tmp_path / "rows.jsonl"
    rows.write_text(json.dumps({"model": model, "formula": "p", "holds": True, "family": "counter"}))
    status, out, _ = cli("compare", rows, "-o", tmp_path / "r.html")
    assert status == 0 and "seen in training" not in out and "-circuit" not in out
    assert "there is no balanced accuracy" in out


def test_an_empty_test_split_is_not_blamed_on_the_weights(cli, folder):
    Path("dataset.json").write_text('{"format": "riata-dataset", "version": 1}')
    Path("test.jsonl").touch()
    status, _, err = cli("compare", ".", "--weights", ".")
    assert status == 2 and "the test split has no problems" in err


def test_a_kripke_problem_as_a_graph():
    pytest.importorskip("torch_geometric")
    from riata.learners.geometric import to_data

    model = riata.load({"states": {"a": ["p"], "b": ["q"]}, "initial": ["a"], "transitions": [["a", "b"]]})
    data = to_data(Example(model, riata.parse("p U q"), True, ""))
    edges = {
        (kind, *edge) for kind, edge in zip(data.edge_type.tolist(), data.edge_index.T.tolist(), strict=True)
    }
    forwards = {(0, 2, 0), (1, 1, 0), (2, 3, 2), (2, 4, 1), (3, 3, 4), (3, 4, 4)}
    assert edges == forwards | {(kind + 4, target, source) for kind, source, target in forwards}
    assert data.validate() and data.y.tolist() == [1] and data.x[:, -1].tolist() == [0, 0, 0, 1, 0]
    assert to_data((model, riata.parse("p"))).y is None


def test_the_docs_lead_from_files_to_a_report_in_under_30_lines(cli, tmp_path, monkeypatch):
    pytest.importorskip("torch_geometric")
    page = (Path(__file__).parents[2] / "docs/experiments.md").read_text("utf-8")
    network, config, commands = re.findall(r"^```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[:3]
    assert (network + config + commands).count("\n") < 30
    monkeypatch.chdir(tmp_path)
    Path("sage.py").write_text(network)
    Path("sage.toml").write_text(config)
    Path("models").mkdir()
    for top in range(2, 6):
        counter = f"MODULE main VAR x : 0..{top}; ASSIGN init(x) := 0; next(x) := (x + 1) mod {top};"
        Path(f"models/{top}.smv").write_text(f"{counter} INVARSPEC x < {top} INVARSPEC x < {top - 1}")
    for command in commands.splitlines():
        status, _, err = cli(*command.split()[1:])
        assert status == 0, err
    scores = json.loads(Path("report.json").read_text())["pooled"]["all"]["learners"]
    assert scores["my GraphSAGE"]["problems"] == 8 and scores["probes alone"]["accuracy"] == 1
    assert len(list(tmp_path.glob("sage.runs/*/*/answers.npz"))) == 8
