import itertools
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest

import riata
from riata.batch import pipeline, screening, stages
from riata.batch.file_to_file import check_file
from riata.batch.job import Job
from riata.frontends import formats
from riata.kernels.batch.deciding import GPU_WORTHY_PROBLEMS
from riata.options import Options
from tests.oracles import assert_right

DIGITS = "0000100100101110110122124303243"


def write_rows(path, rows):
    path.write_text("".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows))
    return path


def read_rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def verdicts(path):
    return [(row["id"], row["verdict"]) for row in read_rows(path)]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "results.jsonl"


def test_known_answers_in_order(cli, problems, tmp_path, out):
    families = ["operators", "wide-500", "paper-25", "locked-500", "paper-500", "mixed-500"]
    rows = [row for family in families for row in problems(family)]
    source = write_rows(tmp_path / "p.jsonl", [row | {"holds": not row["holds"]} for row in rows])
    out.write_text("an old file\n")
    status, _, err = cli("batch", source, "-o", out)
    assert status == 0 and "3,000 rows" in err
    for row, result in zip(rows, read_rows(out), strict=True):
        assert result["id"] == row["id"]
        assert_right(row, result)


def test_packed_rows_read_like_single_checks(problems):
    rows = [(row["model"], row["formula"]) for row in problems("operators")[:300]]
    rows += [
        (DIGITS, "F<=2 q"),
        (DIGITS, "G !typo"),
        ("0" * 15, "p"),
        (riata.load("0" * 15), riata.parse("!q")),
    ]
    for (model, formula), result in zip(rows, riata.check_many(rows, engine="compositional"), strict=True):
        single = riata.check(model, formula, engine="compositional")
        assert result.to_dict() == single.to_dict() | {"seconds": result.seconds}


def test_bad_rows_become_error_rows(cli, tmp_path, out):
    model = '{"states": {"a": [], "a": ["p"]}, "initial": ["a"], "transitions": []}'
    bad = {
        '{"id": "cut", "model": ': "cut off",
        "[1, 2]": "one JSON object",
        '{"id": "x", "formula": "p"}': "no model",
        f'{{"model": "{DIGITS}", "formula": "p &"}}': "column 4",
        f'{{"model": "{DIGITS}", "formula": 7}}': "must be text",
        f'{{"model": {model}, "formula": "p"}}': "named twice",
        '{"model": {"states": {"a": []}, "initial": ["b"], "transitions": []}, "formula": "p"}': "unknown",
        '{"model": 10101, "formula": "p"}': "in quotes",
        '{"model": "missing.json", "formula": "p"}': "cannot read",
        '{"model": "a\\u0000.json", "formula": "p"}': "cannot read",
        '{"model": "\\ud800.json", "formula": "p"}': "cannot read",
        '{"model": ' + "[" * 100_000: "nested",
    }
    good = {"id": [1.5, None], "model": DIGITS, "formula": "F q"}
    assert cli("batch", write_rows(tmp_path / "p.jsonl", [good, "", *bad, good]), "-o", out)[0] == 2
    first, *errors, last = read_rows(out)
    assert first["verdict"] == last["verdict"] == "holds" and last["id"] == good["id"]
    for line, (error, words) in enumerate(zip(errors, bad.values(), strict=True), 3):
        assert (error["verdict"], error["line"]) == ("error", line) and words in error["error"]


@pytest.mark.parametrize(
    "text",
    [
        f'id,model,formula\na,{DIGITS},F q\nb,m.json,"G\np"\n',
        f"\ufeffMy problems;;\r\n\r\nFormula; Model ;ID;note\r\nF q;{DIGITS};a;é\r\n;;;\r\nG p;m.json;b",
        f"id\tmodel\tformula\na\t{DIGITS}\tF q\nb\t"
        '"{""states"": {""s"": []}, ""initial"": ""s"", ""transitions"": []}"\tG p',
    ],
)
def test_csv_as_people_save_it(cli, tmp_path, out, text):
    riata.convert(DIGITS, tmp_path / "m.json")
    (tmp_path / "p.CSV").write_bytes(text.encode())
    assert cli("batch", tmp_path / "p.CSV", "-o", out)[0] == 0
    assert verdicts(out) == [("a", "holds"), ("b", "violated")]


def test_bad_files_leave_old_results_alone(cli, tmp_path, out):
    out.write_text("old")
    (tmp_path / "p.csv").write_text("a,b\n")
    (tmp_path / "p.jsonl").write_text("{}", encoding="utf-16")
    (tmp_path / "p.json").write_text("[\n  {}\n]")
    for source in ("missing.jsonl", "p.csv", "p.jsonl", "p.json", out.name):
        assert cli("batch", tmp_path / source, "-o", out)[0] == 2
        assert out.read_text() == "old"


def test_one_model_is_loaded_once(cli, tmp_path, out, monkeypatch):
    riata.convert(DIGITS, tmp_path / "m.npz")
    loads, load = [], formats.load
    monkeypatch.setattr(formats, "load", lambda *given, **named: loads.append(given) or load(*given, **named))
    source = write_rows(
        tmp_path / "p.jsonl", [{"model": "m.npz", "formula": f} for f in ["F q", "F<=1 q"] * 100]
    )
    assert cli("batch", source, "-o", out)[0] == 0
    assert len(loads) == 1


def test_an_endless_stream_is_read_a_bounded_way_ahead():
    counter = itertools.count()
    results = riata.check_many((DIGITS, "F q") for _ in counter)
    assert all(result.holds for result in itertools.islice(results, 3000))
    results.close()
    assert next(counter) < 60_000


def test_a_model_that_changes_between_rows_is_read_as_it_was():
    def rows():
        model = {"states": {"s": []}, "initial": ["s"], "transitions": [["s", "s"]]}
        for labels in ([], ["p"]):
            model["states"]["s"] = labels
            yield model, "p"
        yield "no pair"

    assert [result.verdict for result in riata.check_many(rows())] == ["violated", "holds", "error"]


def test_a_hard_row_does_not_hold_up_the_rest(monkeypatch):
    check, last_was_checked = pipeline.check_singly, threading.Event()

    def slow_first(line, *rest):
        assert line > 1 or last_was_checked.wait(120)
        if line == 3000:
            last_was_checked.set()
        return check(line, *rest)

    monkeypatch.setattr(pipeline, "check_singly", slow_first)
    formulas = ["F<=1 q", *["G p"] * 2998, "F<=0 q"]
    results = list(riata.check_many((DIGITS, formula) for formula in formulas))
    assert [result.formula for result in results] == formulas


@pytest.mark.parametrize(("start_up", "takes_gpu"), [(0.3, True), (3.0, False)])
def test_auto_takes_a_gpu_only_for_enough_remaining_work(tmp_path, monkeypatch, start_up, takes_gpu):
    source = write_rows(tmp_path / "p.jsonl", [{"model": DIGITS, "formula": "F q"}] * 50_000)
    sizes, screen_block = [], stages.screen_block

    def at_a_known_pace(block, *rest):
        sizes.append(len(block))
        return replace(screen_block(block, *rest), engine_seconds=len(block) * 2e-5)

    monkeypatch.setattr(stages, "screen_block", at_a_known_pace)
    monkeypatch.setattr(pipeline, "cpu_threads", lambda: 2)
    monkeypatch.setattr(pipeline, "repays_gpu", lambda seconds, package: seconds > start_up)
    monkeypatch.setattr(pipeline, "choose_device", lambda _, large: "cuda" if large else "cpu")
    assert check_file(source, tmp_path / "results.jsonl", Job(Options())).rows == 50_000
    assert (max(sizes) >= GPU_WORTHY_PROBLEMS) == takes_gpu


def test_other_chunks_are_read_and_written_while_one_is_decided(tmp_path, monkeypatch):
    source = write_rows(tmp_path / "p.jsonl", [{"model": DIGITS, "formula": "F q"}] * 1000)
    decide, was_written, later_was_decided = screening.decide_batch, threading.Event(), threading.Event()

    def hold_the_second(batch, *rest, **named):
        if len(batch.model_of) == 32:
            assert was_written.wait(120) and later_was_decided.wait(120)
        elif len(batch.model_of) > 128:
            later_was_decided.set()
        return decide(batch, *rest, **named)

    monkeypatch.setattr(screening, "decide_batch", hold_the_second)
    monkeypatch.setattr(pipeline, "cpu_threads", lambda: 2)
    summary = check_file(source, tmp_path / "r.jsonl", Job(Options()), progress=lambda _: was_written.set())
    assert summary.rows == 1000 and later_was_decided.is_set()


def test_problems_may_come_through_a_pipe(cli, tmp_path, out):
    os.mkfifo(pipe := tmp_path / "p.jsonl")
    rows = [{"model": DIGITS, "formula": "F q" + " " * size} for size in (0, 200_000, *range(300))]
    threading.Thread(target=write_rows, args=(pipe, rows), daemon=True).start()
    assert cli("batch", pipe, "-o", out)[0] == 0
    assert [row["formula"].strip() for row in read_rows(out)] == ["F q"] * len(rows)


@pytest.mark.parametrize("kept", [0, 0.001, 0.5, 1])
def test_resume_completes_a_cut_file(cli, problems, tmp_path, out, kept):
    source = write_rows(
        tmp_path / "p.jsonl", [{"model": "\ud800.json", "formula": "p"}, "", *problems("paper-25")[:200]]
    )
    cli("batch", source, "-o", out)
    whole, data = verdicts(out), out.read_bytes()
    out.write_bytes(data[: int(kept * len(data))])
    status, _, err = cli("batch", source, "-o", out, "--resume")
    assert (status, verdicts(out)) == (2, whole) and "201 rows" in err


@pytest.mark.parametrize("change", ["problems", "model", "engine", "journal"])
def test_resume_refuses_after_a_change(cli, tmp_path, out, change):
    riata.convert(DIGITS, tmp_path / "m.json")
    source = write_rows(tmp_path / "p.jsonl", [{"model": "m.json", "formula": "F q"}] * 3)
    cli("batch", source, "-o", out)
    out.write_bytes(before := out.read_bytes()[:-5])
    if change == "problems":
        source.write_text(source.read_text().replace("F", "G"))
    elif change == "model":
        riata.convert("0" * 15, tmp_path / "m.json")
    elif change == "journal":
        (tmp_path / ".results.jsonl.resume").unlink()
    engine = "explicit" if change == "engine" else "exact"
    status, _, err = cli("batch", source, "-o", out, "--resume", "--engine", engine)
    assert status == 2 and "cannot resume" in err and out.read_bytes() == before


def test_resume_refuses_after_a_change_of_prism_labels(cli, tmp_path, out):
    (tmp_path / "m.tra").write_text("1 1\n0 0 1\n")
    (tmp_path / "m.lab").write_text('0="init" 1="p"\n0: 0 1\n')
    source = write_rows(tmp_path / "p.jsonl", [{"model": "m.tra", "formula": "p"}])
    assert cli("batch", source, "-o", out)[0] == 0
    (tmp_path / "m.lab").write_text('0="init" 1="p"\n0: 0\n')
    assert "m.lab has changed" in cli("batch", source, "-o", out, "--resume")[2]


@pytest.mark.parametrize("ending", ["kill", "interrupt", "full disk"])
def test_resume_after_a_real_ending(cli, problems, tmp_path, out, ending):
    resource = pytest.importorskip("resource")
    rows = [row | {"id": number} for number, row in enumerate(problems("paper-25") * 40)]
    for row in rows[::100]:  # these are checked singly, which leaves time for the signal
        row["formula"] = f"F<=0 ({row['formula']})"
    cli("batch", write_rows(tmp_path / "p.jsonl", rows[:500]))  # code must be cached before files are capped
    source = write_rows(tmp_path / "p.jsonl", rows)

    def limit():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if ending == "full disk":
            resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_000, 5_000_000))

    command = [sys.executable, "-m", "riata", "batch", source, "-o", out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=limit) as process:
        while ending != "full disk" and process.poll() is None and not (out.exists() and out.stat().st_size):
            time.sleep(0.005)
        if ending != "full disk":
            process.send_signal(signal.SIGKILL if ending == "kill" else signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0 and out.read_text().count("\n") < len(rows)
    assert cli("batch", source, "-o", out, "--resume")[0] == 0
    assert verdicts(out) == [(row["id"], "holds" if row["holds"] else "violated") for row in rows]


def test_cuda_kernels_in_the_simulator(in_simulator, problems, tmp_path, out):
    rows = problems("operators")[:120] + problems("mixed-500")[:6]
    in_simulator(
        "-m", "riata", "batch", write_rows(tmp_path / "p.jsonl", rows), "-o", out, "--device", "cuda"
    )
    results = read_rows(out)
    for row, result in zip(rows, results, strict=True):
        assert_right(row, result)
    assert {result["stage"] for result in results if result["device"] == "cuda"} == {"bounds", "lassos"}
    assert {result["device"] for result in results if result["stage"] == "splitting"} == {"cpu"}


def test_a_key_that_repeats_makes_a_bad_row(cli, tmp_path):
    row = '{"id": 1, "model": "000000000000000", "formula": "false", "%s": "100000000000000"}\n'
    keys = ["formula", "formul\\u0061", "model", "id", "note"]
    (tmp_path / "rows.jsonl").write_text("".join(row % key for key in keys))
    *bad, good = map(json.loads, cli("batch", tmp_path / "rows.jsonl")[1].splitlines())
    assert (["named twice" in each["error"] for each in bad], good["verdict"]) == ([True] * 4, "violated")


def test_a_row_may_give_the_states_of_its_digit_string(cli, tmp_path):
    row = {"model": "0000000010001101222", "formula": "G !r", "states": 3}
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    (tmp_path / "rows.csv").write_text("model,formula,states\n0000000010001101222,G !r,3\n")
    for name in ("rows.jsonl", "rows.csv"):
        assert json.loads(cli("batch", tmp_path / name)[1])["verdict"] == "violated"
    assert [result.verdict for result in riata.check_many([row, row | {"states": "x"}])] == [
        "violated",
        "error",
    ]


def test_a_resumed_batch_times_only_the_rows_that_it_checked(cli, tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"model": "000000000000000", "formula": "true"}\n' * 5)
    results = tmp_path / "results.jsonl"
    command = "batch", tmp_path / "rows.jsonl", "-o", results
    cli(*command)
    results.write_text("".join(results.read_text().splitlines(keepends=True)[:3]))
    assert re.fullmatch(r"2 rows in [\d.]+ s; 5 rows in all: 5 hold\n", cli(*command, "--resume")[2])


def test_a_huge_integer_from_python_makes_a_bad_row():
    model = {"states": {"s": []}, "initial": [10**5000], "transitions": []}
    rows = [(model, "true"), {"model": "0" * 15, "property": 10**5000}]
    assert ["digits" in result.error for result in riata.check_many(rows)] == [True, True]
