import json
import socket
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest import mock
from urllib.parse import urlsplit

import psutil
import pytest

from riata.errors import InputError, LimitReached
from riata.server.example_menu import examples
from riata.server.pool import Pool
from riata.server.queries import Batch, read
from riata.server.service import Session
from riata.server.settings import Settings
from scripts.benchmarks.service import RUNAWAY

DIGITS = "0000100100101110110122124303243"
BLINKER = {"states": {"s0": [], "s1": ["q"]}, "initial": ["s0"], "transitions": [["s0", "s1"], ["s1", "s0"]]}


def test_eight_clients_get_routed_exact_and_right_answers(server, problems):
    rows = [(row, "exact") for row in problems("paper-25")[:200]]
    rows += [(row, "approximate") for row in problems("paper-500")[:100]]
    with ThreadPoolExecutor(8) as clients:
        answers = list(clients.map(lambda pair: server.post("api/check", pair[0]).json(), rows))
    for (row, route), answer in zip(rows, answers, strict=True):
        verdict = "holds" if row["holds"] else "violated"
        assert {"id": row["id"], "route": route, "exact": True, "verdict": verdict}.items() <= answer.items()
        assert (answer["prediction"] is not None) == (route == "approximate")
        assert (answer["counterexample"] is None) == row["holds"]


def test_the_engine_overrides_the_route(server, problems):
    row = problems("paper-500")[0]
    proof = server.check(row["model"], row["formula"], engine="exact")
    assert (proof["route"], proof["exact"], proof["prediction"]) == ("exact", True, None)
    guess = server.check(BLINKER, "G F q", engine="xgboost")
    assert (guess["route"], guess["exact"], guess["prediction"]["learner"]) == (
        "approximate",
        False,
        "xgboost",
    )


def test_a_time_limit_gives_unknown(server):
    answer = server.check(**RUNAWAY, timeout=0.2)
    assert (answer["verdict"], answer["exact"]) == ("unknown", False)
    assert "time limit" in answer["reason"]


def test_a_killed_worker_costs_one_row_of_a_batch(server, eventually):
    def health():
        return server.request("GET", "health").json()

    eventually(lambda: health()["ready"] == 2)
    replaced = health()["replaced"]
    workers = [
        child
        for child in psutil.Process(server.process.pid).children()
        if "riata.runtime.worker" in str(child.cmdline())
    ]
    with ThreadPoolExecutor(1) as client:
        before = {worker: worker.cpu_times().user for worker in workers}
        batch = client.submit(
            server.post, "api/batch", [RUNAWAY | {"timeout": 60}, {"model": BLINKER, "formula": "F q"}]
        )
        eventually(lambda: any(worker.cpu_times().user > before[worker] + 0.3 for worker in workers))
        max(workers, key=lambda worker: worker.cpu_times().user - before[worker]).kill()
    lost, kept = batch.result().json()["results"]
    assert (lost["verdict"], lost["exact"], "died" in lost["reason"], kept["verdict"]) == (
        "unknown",
        False,
        True,
        "holds",
    )
    eventually(lambda: (health()["ready"], health()["replaced"]) == (2, replaced + 1))


@pytest.mark.parametrize(
    ("row", "ending", "verdict"),
    [
        ({"formula": "p"}, {"verdict": "holds"}, "holds"),
        ({"formula": "p ("}, InputError("no formula"), "error"),
        ({"formula": "p", "timeout": 1}, LimitReached("killed"), "unknown"),
        ({}, InputError("no properties"), "error"),
    ],
)
def test_every_job_of_a_batch_counts_against_the_longest_timeout(row, ending, verdict):
    class SlowPool(Pool):
        def _take(self, abandoned):
            return SimpleNamespace(usable=False)

        def _run_on(self, *_):
            if isinstance(ending, Exception):
                raise ending
            return ending

    batch = read(json.dumps({"problems": [{"model": DIGITS} | row] * 4}).encode(), Batch)
    with mock.patch("riata.server.pool.Deadline", lambda _: SimpleNamespace(elapsed=50.0)):
        rows = Session(SlowPool(0, 0, 0, None), Settings(), lambda: False).check_batch(batch)
    assert [row["verdict"] for row in rows] == [verdict] * 3 + ["unknown"]
    assert ["120 s in all" in row.get("reason", "") for row in rows] == [False] * 3 + [True]
    if "timeout" in row:
        assert "time limit of 1 s" in rows[0]["reason"]


PROGRAM = {
    "format": "smv",
    "text": "MODULE main VAR a : boolean; ASSIGN init(a) := TRUE; next(a) := !a;\n"
    "INVARSPEC NAME safe_a := a\nLTLSPEC NAME live := G F a\nINVARSPEC NAME safe_all := a | !a\n",
}


def test_rows_with_no_formula_give_what_the_command_gives(server, cli, tmp_path):
    picks = [None, "safe_*", 2, "3", ["safe_all", 1], "lvie", 0, []]
    rows = [{"property": pick} for pick in picks] + [{"fromula": "G a"}, {"formula": "F a", "property": 1}]
    rows = [row | {"id": number, "model": PROGRAM} for number, row in enumerate(rows)]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("batch", tmp_path / "rows.jsonl", "-o", tmp_path / "results.jsonl")
    printed = map(json.loads, (tmp_path / "results.jsonl").read_text().splitlines())
    answered = server.post("api/batch", rows).json()["results"]
    keys = ("id", "part", "parts", "name", "formula", "logic", "verdict", "exact", "line", "error")
    assert [[*map(row.get, keys)] for row in answered] == [[*map(row.get, keys)] for row in printed]
    assert [(row["name"], row["verdict"]) for row in answered if row["id"] == 1] == [
        ("safe_a", "violated"),
        ("safe_all", "holds"),
    ]


def test_a_check_picks_properties_and_ignores_the_pages_index(server):
    (picked,) = server.check(PROGRAM, property="safe_al*", index="x")["results"]
    assert (picked["name"], picked["verdict"]) == ("safe_all", "holds")
    assert server.check(PROGRAM, "G a", property=0)["verdict"] == "violated"
    assert len(server.check(PROGRAM, property=0)["results"]) == 3


def test_a_batch_gives_no_more_results_than_it_may_have_rows(server):
    rows = server.post("api/batch", [{"model": PROGRAM}] * 2 + [{}] * 995).json()["results"]
    assert [row.get("part") for row in rows[:4]] == [1, 2, 3, None]
    assert (len(rows), "limit of 1,000 results" in rows[3]["error"]) == (999, True)


def test_vacuity_is_looked_for_on_request(server):
    assert "vacuous" in server.check(BLINKER, "G (q & X q -> F !q)", explain=True)["warnings"][0]


def test_smv_text_gives_all_its_properties_with_variables(server):
    invariant, response, reachable = server.check(examples()["smv-mutex"]["model"])["results"]
    assert [result["verdict"] for result in (invariant, response, reachable)] == [
        "holds",
        "violated",
        "holds",
    ]
    assert response["counterexample"]["steps"][-1]["values"]["a.state"] == "trying"


def test_fsp_text_with_a_target_and_fair_choice(server):
    model = examples()["fsp-light"]["model"] | {"target": "LIGHT"}
    assert server.check(model, "[]<>IS_RED")["verdict"] == "holds"
    unfair = server.check(model, "[]<>IS_RED", fair_choice=False)["counterexample"]
    assert unfair["steps"][unfair["loop"] :] == [{"action": "idle", "fluents": ["IS_GREEN"]}]


ROWS = [
    {"id": "a", "model": BLINKER, "formula": "G F q"},
    {"id": "b", "model": BLINKER, "formula": "G F ("},
    {"id": 3, "model": DIGITS},
    "no problem",
    {"model": BLINKER, "formula": "G q", "engine": "explicit"},
]


@pytest.mark.parametrize(
    "body",
    [
        {"json": {"problems": ROWS}},
        {"json": ROWS},
        {
            "data": ("\ufeff" + "\r\n".join(map(json.dumps, ROWS)) + "\r\n\r\n").encode(),
            "headers": {"Content-Type": "application/x-ndjson"},
        },
    ],
)
def test_a_bad_row_does_not_stop_a_batch(server, body):
    rows = server.request("POST", "api/batch", **body).json()["results"]
    assert [(row["id"], row["verdict"], row.get("line")) for row in rows] == [
        ("a", "holds", None),
        ("b", "error", 2),
        (3, "error", 3),
        (None, "error", 4),
        (None, "violated", None),
    ]
    assert rows[-1]["engine"] == "explicit"


def test_a_batch_lends_its_choices_to_its_rows(server):
    rows = server.post("api/batch", {"problems": ROWS, "engine": "xgboost"}).json()["results"]
    assert [rows[0]["engine"], rows[-1]["engine"]] == ["xgboost", "explicit"]


def problem(**members):
    return json.dumps({"model": BLINKER, "formula": "G q"} | members).encode()


BAD_REQUESTS = {
    "not valid JSON": b"{",
    "got `array`": b"[]",
    "missing required field `model`": b'{"formula": "p"}',
    "UTF-8": b'{"model": "0", "formula": "\xff"}',
    "nested too deeply": b'{"model": ' + b"[" * 100_000 + b"]" * 100_000 + b"}",
    "'s' is named twice": b'{"model": {"states": {"s": [], "s": []}}, "formula": "p"}',
    "at `formula`": problem(formula=7),
    "formula is blank": problem(formula=" "),
    "states no properties": problem(formula=None),
    "limit of 200,000": problem(formula="p" * 200_001),
    "5,001 states": problem(model={"states": {str(number): [] for number in range(5001)}}),
    "limit of 120 s": problem(timeout=121),
    "at `timeout`": problem(timeout=-1),
    "not one of": problem(engine="oracle"),
    "digit string in quotes": problem(model=1001),
    "format is one of": problem(model={"format": "npz", "text": "model.npz"}),
    "unknown state 's9'": problem(model=BLINKER | {"initial": ["s9"]}),
}


@pytest.mark.parametrize("cause", BAD_REQUESTS)
def test_a_bad_request_gets_400_and_its_cause(server, cause):
    response = server.request("POST", "api/check", data=BAD_REQUESTS[cause])
    assert response.status_code == 400
    assert cause in response.json()["error"]


def test_an_error_has_its_position_as_data(server):
    fault = server.post("api/check", {"model": BLINKER, "formula": "G (q &)"}).json()
    assert (fault["source"], fault["line"], fault["column"]) == ("formula", 1, 7)


def test_a_request_names_no_file(server, tmp_path):
    path = tmp_path / "model.json"
    path.write_text(json.dumps(BLINKER))
    assert "opens no files" in server.post("api/check", {"model": str(path), "formula": "q"}).json()["error"]
    (row,) = server.post("api/batch", [{"model": str(path), "formula": "q"}]).json()["results"]
    assert "opens no files" in row["error"]
    assert server.check(BLINKER, "q", engine="xgboost", weights=str(tmp_path))["prediction"]


def test_what_is_too_large_is_refused_in_json(server):
    response = server.request("POST", "api/check", data=b" " * (2**20 + 1))
    assert (response.status_code, "1,048,576 bytes" in response.json()["error"]) == (413, True)
    assert "limit of 1,000" in server.post("api/batch", [{}] * 1001).json()["error"]
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=30) as connection:
        connection.sendall(b"POST /api/check HTTP/1.1\r\nHost: x\r\nContent-Length: 999999999999\r\n\r\n")
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert b" 413 " in head
    assert "1,048,576 bytes" in json.loads(body)["error"]


def test_other_refusals_are_json_too(server):
    wrong_method, missing = server.request("GET", "api/check"), server.request("GET", "nowhere")
    foreign = server.request("POST", "api/check", data=problem(), headers={"Sec-Fetch-Site": "cross-site"})
    assert [answer.status_code for answer in (wrong_method, missing, foreign)] == [405, 404, 403]
    assert all(answer.json()["error"] for answer in (wrong_method, missing, foreign))
    assert "POST" in wrong_method.headers["Allow"]


def test_every_option_beside_the_problems_applies(server):
    def verdicts(rows, **beside):
        return [
            row["verdict"] for row in server.post("api/batch", beside | {"problems": rows}).json()["results"]
        ]

    row = {"model": "0000000010001101222", "formula": "G !r"}
    assert verdicts([row, row | {"states": None}, row | {"states": 5}], states=3) == ["violated"] * 2 + [
        "holds"
    ]
    processes = {"model": {"format": "fsp", "text": "P = (a -> P). Q = (b -> Q)."}, "formula": "[]!a"}
    assert verdicts([processes, processes | {"target": "Q"}], target="P") == ["violated", "holds"]
    program = {
        "model": {"format": "smv", "text": "MODULE top VAR a : boolean; MODULE main DEFINE a := TRUE;"}
    }
    assert verdicts([program | {"formula": "G a"}], main="top") == ["violated"]


def test_a_key_that_repeats_is_refused(server):
    body = '{"model": "000000000000000", "formula": "false", "formul\\u0061": "true"}'
    refusal = server.post("api/check", data=body)
    assert (refusal.status_code, refusal.json()["message"]) == (400, "'formula' is named twice")
    assert "named twice" in server.post("api/batch", data=f"[{body}]").json()["results"][0]["error"]


PROCESSES = {"format": "fsp", "text": "P(N=1) = (a -> P)."}
AT_FAULT = [
    ("timeout", {"timeout": 0}, "expected a number above 0"),
    ("timeout", {"timeout": "soon"}, "expected a number above 0"),
    ("timeout", {"timeout": 121}, "limit of 120 s"),
    ("bound", {"bound": 1.5}, "expected a whole number from 0 to 1,000,000"),
    ("explain", {"explain": 1}, "expected true or false"),
    ("logic", {"logic": "pctl"}, "not one of"),
    ("engine", {"engine": "oracle"}, "not one of"),
    ("engine", {"engine": "compositional", "logic": "ctl", "formula": "AG q"}, "does not check CTL"),
    ("states", {"model": DIGITS, "states": 11}, "1 to 10 states"),
    ("states", {"model": DIGITS, "states": 7}, "does not have 7 states"),
    ("states", {"model": {"format": "digits", "text": DIGITS, "states": 2.5}}, "a whole number"),
    ("target", {"model": PROCESSES, "target": "Q"}, "is no process"),
    ("target", {"model": PROCESSES, "target": "P(1"}, "never closed"),
    ("main", {"model": {"format": "smv", "text": "MODULE main"}, "main": "top"}, "no MODULE top"),
    (None, {"formula": "G ("}, "the formula ends"),
]


@pytest.mark.parametrize(("field", "members", "cause"), AT_FAULT)
def test_a_refusal_names_the_key_at_fault(server, field, members, cause):
    refusal = server.request("POST", "api/check", data=problem(**members)).json()
    assert (refusal.get("field"), cause in refusal["message"]) == (field, True), refusal
