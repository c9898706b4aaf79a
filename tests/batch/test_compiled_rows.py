"""Compiled code must make of a file what Python's text files, `csv` and `screen` do, byte for byte."""

import csv
import io
import json
import os
import pickle
import random
import re

import numpy as np
import pytest

import riata
from riata.batch import rows as python_rows
from riata.batch import screening
from riata.batch.blocks import open_blocks
from riata.batch.compiled_rows import screen_block
from riata.batch.job import Job
from riata.batch.layouts import json_lines
from riata.batch.rows import BadRow, Lines, Problem
from riata.evidence.lassos import holds_on_lasso
from riata.evidence.packed import POSITIONS_IN_A_WORD, holds_on_short_lasso
from riata.kernels.compositional.solver import LASSO_SIZE, OUTCOME, VIOLATED
from riata.kernels.rows import reading
from riata.models.model import Reading
from riata.options import Options

ROUNDS = int(os.environ.get("RIATA_FUZZ_ROUNDS", "1"))
PLAIN_ATOMS = ["p", "q", "r", "ready", "x.1", "é"]
ODD_ATOMS = ["all", "fall", "G", "Up", "a b", 'a"b', "a\\b", "a:b", "", "id", "model", "😀", "\t\x01\x7f"]
NAMES = ["s0", "s1", "0", "1", "-1", "idle", "Zustand ü", 'the "end"', "a/b\n", "状態"]
COLUMNS = ["note", "formula", "id", "model", "states"]
WHOLE = 1000, 10**8
PIECES = [
    *(bytes([byte]) for byte in b'"""\\{}[],,;: \t\r\n\x00\x1c0123-.eEu\x80\xc3\xff'),
    *(
        text.encode()
        for text in ("\u00a0", "\u2028", "\ufeff", "é", "😀", '""', "\r\n", "null", "true", "1e999")
    ),
    *(
        b"\\u0070",
        b"\\ud800",
        b"\\ud83d\\ude00",
        b"\\u003a",
        b"\\u0000",
        b"\\/",
        b"\xed\xa0\x80",
        b"\xc0\xa2",
    ),
    *(b'"id":1,', b'"states":3,', b'"formula":"p",', b'"s0":[],', b'"initial":[],', b"[]", b"{}", b"<=2"),
]


def random_formula(rng, atoms, size):
    if size <= 1:
        atom = rng.choice([*atoms, *atoms, "true", "0"])
        return atom if atom.replace(".", "").isalnum() else json.dumps(atom, ensure_ascii=False)
    if rng.random() < 0.45:
        return rng.choice(["!", "X ", "F ", "G ", "□", "<>"]) + random_formula(rng, atoms, size - 1)
    left = rng.randrange(1, size)
    operator = rng.choice(["&", "|", "->", "<->", "xor", "U", "R", "W", "M", "∧"])
    return f"({random_formula(rng, atoms, left)} {operator} {random_formula(rng, atoms, size - left)})"


def shuffled(rng, mapping):
    return dict(rng.sample(list(mapping.items()), len(mapping)))


def random_document(rng, atoms):
    names = rng.sample(NAMES, rng.randint(1, 6))

    def state():
        name = rng.choice(names)
        return int(name) if name in ("0", "1", "-1") and rng.random() < 0.5 else name

    document = {
        "states": {name: rng.choices(atoms, k=rng.randrange(4)) for name in names},
        "initial": state() if rng.random() < 0.2 else [state() for _ in range(rng.randint(1, 3))],
        "transitions": [[state(), state()] for _ in range(rng.randrange(12))],
    }
    return shuffled(rng, document)


def random_row(rng, is_plain):
    """A plain row has nothing that calls for Python."""
    atoms = rng.sample(PLAIN_ATOMS if is_plain else PLAIN_ATOMS + ODD_ATOMS, 3)
    kind, row = rng.random(), {}
    if kind < 0.6:
        row["model"] = random_document(rng, atoms)
    elif kind < 0.85:
        states, atoms = rng.choice([5, 5, 1, 3, 10]), ["p", "q", "r"]
        digits = rng.choices("001", k=3 * states) + rng.choices(range(states), k=2 * rng.randrange(9))
        row = {"model": "".join(map(str, digits))} | ({} if states == 5 else {"states": states})
    else:
        row["model"] = rng.choice(["m.json", "é.npz"] + ([] if is_plain else ["gone.json", "1.2E+30"]))
        atoms = ["p", "q", "r"]
    row["formula"] = random_formula(rng, [*atoms, *atoms, "typo"], rng.randint(1, 15))
    if not is_plain and rng.random() < 0.4:
        row["formula"] = re.sub("([XFG]) ", rng.choice([r"\1", r"\1", r"\1<=2 "]), row["formula"])
    if rng.random() < 0.7:
        odd = [] if is_plain else [1.50, 10**30, [1], {"a": 1}, "\ud800"]
        row["id"] = rng.choice([rng.randint(-9, 10**9), rng.choice(NAMES), None, True, *odd])
    if rng.random() < 0.3:
        row["note"] = rng.choice([False, -2.5e-7, "a, b", [1, [2, {}]], {"by": {"by": None}, "on": "é"}])
    return shuffled(rng, row)


def json_line(rng, row):
    separators = rng.choice([(",", ":"), (", ", ": "), (" ,\t", " : ")])
    text = json.dumps(row, separators=separators, ensure_ascii=rng.random() < 0.5)
    return text.encode(errors="backslashreplace")


def csv_line(rng, row, delimiter):
    cells = [row.get(column, "") for column in COLUMNS]
    cells = [json.dumps(cell) if isinstance(cell, dict) else str(cell).replace("\n", "") for cell in cells]
    quoting, text = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), io.StringIO()
    padded = [cell + rng.choice(["", "", " ", "\u00a0"]) for cell in cells]
    csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="").writerow(padded)
    return text.getvalue().encode(errors="backslashreplace")


def mutated(rng, line):
    for _ in range(rng.choice([0, 1, 1, 1, 2])):
        start = rng.randrange(len(line) + 1)
        copied = line[(other := rng.randrange(len(line) + 1)) : other + rng.randrange(20)]
        inserted = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), copied])
        line = line[:start] + inserted + line[start + rng.choice([0, 0, 1, 1, 3, 1000]) :]
    return line


def write_problems(rng, folder, delimiter, count, is_plain):
    riata.convert("0000100100101110110122124303243", folder / "m.json")
    riata.convert("10000000000001001", folder / "é.npz")
    rows = [random_row(rng, is_plain) for _ in range(count)]
    lines = [csv_line(rng, row, delimiter) if delimiter else json_line(rng, row) for row in rows]
    lines = [line if is_plain else mutated(rng, line) for line in lines]
    lines += [b"", b" ", "\u3000".encode(), (delimiter or " ").encode() * 2]
    rng.shuffle(lines)
    path = folder / ("p.csv" if delimiter else "p.jsonl")
    header = [delimiter.join(COLUMNS).encode()] if delimiter else [json_line(rng, random_row(rng, True))]
    text = b"".join(line + rng.choice([b"\n", b"\r\n", b"\r"]) for line in header + lines)
    path.write_bytes(rng.choice([b"", b"\xef\xbb\xbf"]) + text[: rng.choice([None, -1])])
    return path


def rows_as_python_reads_them(path, delimiter):
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        if not delimiter:
            return [(number, line.rstrip("\n")) for number, line in enumerate(file, 1) if not line.isspace()]
        reader, rows = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True), []
        columns = next(reader)
        while True:
            line = reader.line_num + 1
            try:
                if any(cells := [cell.strip() for cell in next(reader)]):
                    rows.append((line, python_rows._problem_of_cells(line, cells, columns)))
            except csv.Error as error:
                rows.append((line, BadRow(None, line, f"bad quoting up to line {reader.line_num}: {error}")))
            except StopIteration:
                return rows


def outcomes(screened):
    """For each row its line of results without the time, or else the problem that is left."""
    for entry, line in zip(screened.entries, screened.lines, strict=True):
        if isinstance(entry, Problem):
            yield repr((line, entry))
            continue
        data = bytes(entry.data) if isinstance(entry, Lines) else json_lines([entry])
        if isinstance(entry, Lines):
            verdicts = [json.loads(row)["verdict"] for row in data.splitlines()]
            assert (verdicts.count("holds"), verdicts.count("violated")) == entry[1:]
        yield from re.sub(rb'"seconds": ?[^,]+', b"", data).splitlines()


def compiled_share(rng, path, delimiter, job):
    """Compare the two ways. With `rng`, blocks end anywhere."""
    expected = screening.screen(rows_as_python_reads_them(path, delimiter), job)
    found = []
    with open_blocks(path) as reader:
        while block := reader.take(
            *((rng.choice([1, 7, 300]), rng.choice([1, 5000, 10**6])) if rng else WHOLE)
        ):
            found.append(screen_block(block, job))
    assert [row for each in found for row in outcomes(each)] == list(outcomes(expected))
    assert set().union(*(each.files for each in found)) == expected.files
    written = [entry for each in found for entry in each.entries if isinstance(entry, Lines)]
    return sum(lines.holds + lines.violated for lines in written) / len(expected.entries)


@pytest.mark.parametrize("delimiter", [None, ",", ";", "\t"])
def test_rows_as_people_write_them_need_no_python(tmp_path, delimiter):
    rng = random.Random(repr(delimiter))
    path = write_problems(rng, tmp_path, delimiter, 400 * ROUNDS, is_plain=True)
    assert compiled_share(rng, path, delimiter, Job(Options(engine="compositional"), folder=tmp_path)) == 1


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize(
    ("delimiter", "options", "states"),
    [
        (None, {}, None),
        (None, {"engine": "auto", "exact_length": 12}, 3),
        (",", {}, None),
        ("\t", {}, 10**30),
    ],
)
def test_damaged_rows_read_the_same_both_ways(tmp_path, delimiter, options, states, seed):
    rng = random.Random(repr((delimiter, states, seed)))
    path = write_problems(rng, tmp_path, delimiter, 2500, is_plain=False)
    job = Job(Options(**options), Reading(states=states), tmp_path)
    assert 0.05 < compiled_share(rng, path, delimiter, job) < 0.6


def test_rows_at_the_limits_read_the_same_both_ways(tmp_path):
    def ring(states, atoms=1, name="s", ends=True):
        names = [f"{name}{state}" for state in range(states)]
        return {
            "states": {name: [f"a{atom}" for atom in range(atoms)] * (name == names[0]) for name in names},
            "initial": names[:1],
            "transitions": list(zip(names, names[1:] + names[:1], strict=True)) * ends,
        }

    models = [ring(10_000), ring(10_001), ring(100, 100), ring(101, 100), ring(2, 256), ring(2, 257)]
    models += [ring(POSITIONS_IN_A_WORD + more) for more in (0, 1)]
    models += [ring(3, name="s" * 50_000), ring(300, ends=False), "0" * 20_015, "0" * 20_017, "", {}]
    rows = [{"model": model, "formula": "F G a0 & G X X !a0 & X X X X !a0"} for model in models]
    rows += [{"model": ring(2), "formula": "a0" + " " * size} for size in (99_998, 99_999)]
    rows += [{"model": ring(2), "formula": "a0", "note": json.loads("[" * n + "]" * n)} for n in (16, 17, 99)]
    rows += [{"model": ring(2), "formula": "a0"} | dict.fromkeys(map(str, range(n))) for n in (62, 63)]
    for states in (63, 64):
        (tmp_path / f"{states}.json").write_text(json.dumps(ring(states)))
    rows += [{"model": f"{states}.json", "formula": "G F a0"} for states in (63, 64) * 20]
    (path := tmp_path / "p.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert 0.3 < compiled_share(None, path, None, Job(Options(), folder=tmp_path)) < 0.7


def test_a_block_and_its_results_can_be_sent_to_a_cluster(tmp_path):
    def sent(value):
        buffers = []
        head = pickle.dumps(value, 5, buffer_callback=buffers.append)
        return pickle.loads(head, buffers=[bytes(buffer) for buffer in buffers])

    job = Job(Options(), folder=tmp_path)
    with open_blocks(write_problems(random.Random(0), tmp_path, ",", 200, is_plain=False)) as reader:
        block = reader.take(*WHOLE)
    assert list(outcomes(sent(screen_block(sent(block), job)))) == list(outcomes(screen_block(block, job)))
    assert len(reading._read.signatures) == 1


def test_short_lassos_mean_what_long_ones_do():
    rng = random.Random(0)
    for _ in range(1500 * ROUNDS):
        formula = riata.parse(random_formula(rng, ["p", "q", "r"], rng.randint(1, 8)))
        size = rng.choice([1, 2, 3, 5, 8, POSITIONS_IN_A_WORD])
        chance, loop = rng.choice([0.03, 0.5, 0.97]), rng.randrange(size)
        word = np.array([[rng.random() < chance for _ in formula.atoms] for _ in range(size)], np.bool_)
        atoms, values = (1 << np.arange(size)) @ word, np.zeros(len(formula.array), np.int64)
        found = holds_on_short_lasso(formula.array, atoms, size, loop, values)
        assert found == holds_on_lasso(formula, word, loop), (formula, word, loop)


@pytest.mark.provokes_fault
def test_a_wrong_lasso_is_never_written(cli, tmp_path, monkeypatch):
    decide = screening.decide_batch

    def refute_all(*given, **named):
        answers, on_gpu = decide(*given, **named)
        answers.fields[:, [OUTCOME, LASSO_SIZE]] = VIOLATED, 1
        return answers, on_gpu

    monkeypatch.setattr(screening, "decide_batch", refute_all)
    problems = [("000000000000000", "G !p"), ("000000000000000", "F p"), ("0000000000000000111", "F p")]
    lines = [json.dumps({"model": model, "formula": formula}) + "\n" for model, formula in problems]
    (tmp_path / "p.jsonl").write_text("".join(lines))
    status, out, _ = cli("batch", tmp_path / "p.jsonl")
    results = [json.loads(line) for line in out.splitlines()]
    assert status == 2 and [result["verdict"] for result in results] == ["error", "violated", "error"]
    assert [result["id"] for result in results] == [1, 2, 3] and "failed its replay" in results[2]["error"]
