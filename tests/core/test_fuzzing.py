"""Damaged input gives a model or one of Riata's own errors, and never another exception.

RIATA_FUZZ_ROUNDS=100 runs a hundred times as many cases.
"""

import copy
import io
import json
import os
import re
import zipfile
from random import Random

import numpy as np
import pytest

import riata
from riata.errors import InternalError
from scripts.measuring import ROOT
from tests.oracles import random_text
from tests.smv import random_models

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROUNDS = range(int(os.environ.get("RIATA_FUZZ_ROUNDS", "1")))
HOSTILE = [
    *"\0\r\n\t\x0c\x85\u2028\ufeff\ufffd\ud800é²٣\"'\\#()[]{},:;.-",
    *[
        "0",
        "-1",
        "1.5",
        "1/0",
        "1e-400",
        "1e400",
        "nan",
        "2147483648",
        "9" * 20,
        "9" * 5000,
        "(" * 1500,
        "[" * 1500,
    ],
]
VALUES = [None, True, 0, -1, 0.5, 10**400, "", "a", "1/2", "\ud800", [], {}, [[]], ["a", "a"], {"a": None}]

SMV_WORDS = """next init self .. :: ? 0sd3_4 array of process word signed TRUE X AG E U union in mod ! count
resize READ WRITE CONSTARRAY typeof floor integer real DEFINE VAR ISA main IN NAME f'1/3 /-- << BU"""
SMV = """MODULE m(up, k) VAR v : array 0..k of 0..2; DEFINE up.d := v[1]; t := [[1, 2], [0, 1]];
ASSIGN next(v[0]) := t[up.n][0]; SPEC NAME s := EF v[0] = 1
MODULE main VAR n : 0..1; p : m(self, 2); r : array word[1] of word[2]; FROZENVAR z : {0, k2};
TRANS next(r) = WRITE(r, 0ud1_0, READ(r, 0ud1_1)) INVARSPEC d in 0..2 & z != 1 IN self"""
FSP_WORDS = "STOP END ERROR tau if then else when forall property minimal rigid X U W << @ :: /* 08 0x1f"
FSP = """const N = 2 range R = 0..N - 1 set S = {a, b[R]} const L = 'a
P(K = 1) = Q[0], Q[i:R] = (when i < K a -> Q[i + 1] | b[j:R] -> if j then Q[#S % 2] else T; P) + {c}.
T = (c[@(S, 0)] -> END) / {d / c}.
property SAFE = ({S \\ {a}} -> [L] -> SAFE).
minimal ||C = (forall [i:R] p[i]:P(i) || {x, y}::SAFE) << {x} \\ {y}.
fluent ON[i:R] = <p[i].a, p[i].b[R]> initially 0 progress GO = if {x.a} then {p[R].a}
assert A(M = 0) = [] (ON[M] -> exists [i:R] <> !ON[i]) menu M = {a}"""
DIGITS = "0000100100101110110122124303243"
DOCUMENT = {
    "states": {"a": ["p"], "b": ["q", "Full"]},
    "initial": ["a"],
    "transitions": [["a", "a", 0.25], ["a", "b", "3/4"]],
}
YAML = (
    "states: {a: &l [p, q], b: *l}\ninitial: a\ntransitions:\n  - [a, a, 0.25]\n  - - a\n    - 'b'\n    - 3/4"
)
TRA = ["3 4\n0 1 0.25\n0 2 0.75\n1 1 1\n2 2 1\n", "# Transitions (DTMC)\n3 3\n0 1/4:1 0.75:2 go\n1 1:1\n"]
LAB = '0="init" 1="deadlock" 2="p"\n0: 0\n1: 2 1\n'


def damaged(random, text, words=""):
    """The text with a token or two lost, added or replaced, or cut off."""
    tokens = re.findall(r"(?:\w+|<->|->|:=|::|\.\.|[<>!=]=|\|\||&&|<>|\[]|\S)\s*", text)
    for _ in range(random.randint(1, 2)):
        place = random.randrange(len(tokens) + 1)
        pool = random.choice([tokens or HOSTILE, [f" {word} " for word in words.split()] or HOSTILE, HOSTILE])
        end = None if random.random() < 0.03 else place + random.randrange(2)
        tokens[place:end] = [random.choice(pool)][: random.randrange(5)]
    return "".join(tokens)


def reshaped(random, value):
    """A copy in which one value, at any depth, is of another kind."""
    if not isinstance(value, dict | list) or not value or random.random() < 0.15:
        return random.choice(VALUES)
    value = copy.copy(value)
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = reshaped(random, value[key])
    return value


def examples(pattern):
    return [path.read_text(encoding="utf-8") for path in sorted(ROOT.glob(f"examples/{pattern}"))]


def as_bytes(text):
    return text.encode(errors="surrogatepass")


def survives(read, cases):
    """Some of the cases must be read and some refused, or they test little."""
    outcomes = set()
    for case in cases:
        try:
            read(case)
            outcomes.add("read")
        except InternalError:
            raise
        except riata.RiataError as error:
            assert str(error)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def load_text(kind):
    return lambda text: riata.load({"format": kind, "text": text})


@pytest.fixture(params=ROUNDS)
def random(request):
    return Random(request.param)


@pytest.mark.parametrize("logic", ["ltl", "ctl"])
def test_formulas(random, logic):
    model, options = riata.load(DOCUMENT), riata.Options(logic=logic)
    texts = ["AG (p -> E[Full U AXq])", '"p" | EF<=2 Failed'] * 150
    if logic == "ltl":
        texts = [random_text(random, random.randint(1, 9)) for _ in texts]
    cases = (damaged(random, text, "A E U<=3 F<= Failed GFp xor □ ≤") for text in texts)
    survives(lambda text: model.warnings(model.parse_property(text, options)), cases)


def test_smv_programs(random):
    texts = [
        random_models.program(random) + random_models.specifications(random, 1),
        random_models.EXPRESSION_MODEL + f"INVARSPEC {random_models.truth(random, 2)}",
        SMV,
        *(re.sub("--.*", "", text) for text in examples("*.smv")),
    ]
    cases = (damaged(random, text, SMV_WORDS) for text in texts * 25)
    survives(lambda text: riata.check_all(load_text("smv")(text), timeout=0.05, bound=3), cases)


@pytest.mark.parametrize("logic", ["ltl", "ctl"])
def test_smv_formulas(random, logic):
    model, options = load_text("smv")(random_models.EXPRESSION_MODEL), riata.Options(logic=logic)
    shapes = (
        ["G ({} -> F[0,2] {})", "Y {} U {}"] if logic == "ltl" else ["A [{} BU 0..2 EX {}]", "{} & AG {}"]
    )
    texts = [shape.format(*(random_models.truth(random, 1) for _ in range(2))) for shape in shapes * 75]
    survives(lambda text: model.parse_property(text, options), (damaged(random, t, SMV_WORDS) for t in texts))


def test_fsp_programs(random):
    texts = [FSP] * 3 + [re.sub("//.*", "", text) for text in examples("*.lts")]
    survives(load_text("fsp"), (damaged(random, text, FSP_WORDS) for text in texts * 12))


def test_fsp_formulas(random):
    model = load_text("fsp")(FSP)
    texts = ["[] (ON[0] -> X (p[R].a U A(1)))", "forall [i:R] (rigid i < N && <> {S, p[i]})"] * 60
    cases = (damaged(random, text, FSP_WORDS) for text in texts)
    survives(lambda text: model.warnings(model.parse_property(text, riata.Options())), cases)


def test_digit_strings(random):
    cases = (damaged(random, " ".join(DIGITS)).replace(" ", "") for _ in range(300))
    survives(
        lambda text: riata.load({"format": "digits", "text": text}, states=random.randint(-1, 11)), cases
    )


@pytest.mark.parametrize(("kind", "text"), [("json", json.dumps(DOCUMENT, indent="\t")), ("yaml", YAML)])
def test_json_and_yaml(random, kind, text):
    survives(
        load_text(kind),
        (damaged(random, text, "null *l &l !!set !%c0%80 ? | --- << \\ud800") for _ in range(400)),
    )


def test_documents(random):
    documents = [reshaped(random, DOCUMENT) for _ in range(300)]
    survives(riata.load, documents)
    survives(load_text("json"), map(json.dumps, documents))


def test_prism_files(random, tmp_path):
    def read(texts):
        for suffix, text in zip(("tra", "lab"), texts, strict=True):
            (tmp_path / f"m.{suffix}").write_bytes(as_bytes(text))
        riata.load(tmp_path / "m.tra")

    survives(read, ((damaged(random, text), LAB) for text in TRA * 100))
    survives(read, ((TRA[0], damaged(random, LAB)) for _ in range(100)))


def test_archives(random, tmp_path):
    riata.convert(DOCUMENT, path := tmp_path / "m.npz")
    whole = path.read_bytes()
    with np.load(path) as archive:
        arrays = dict(archive)

    def archive_with(name, content):
        with zipfile.ZipFile(result := io.BytesIO(), "w") as changed:
            for other, array in arrays.items():
                changed.writestr(f"{other}.npy", content if other == name else stored(array))
        return result.getvalue()

    def stored(array):
        np.save(result := io.BytesIO(), array)
        return result.getvalue()

    def cases():
        for name in list(arrays) * 10:
            place = random.randrange(len(whole))
            yield whole[:place] + random.randbytes(1) + whole[place + 1 :]
            header, line_end, data = stored(arrays[name])[10:].partition(b"\n")
            header = (
                as_bytes(damaged(random, header.decode(), "True '<U0' '|O' '>i2' '|V2' '<f2'")) + line_end
            )
            yield archive_with(name, b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + data)
            kind = random.choice(
                ["?", "i1", "u8", ">i4", "f2", "g", "c8", "U1", ">U1", "S2", "m8[s]", "i1,i1"]
            )
            shape = random.choice([arrays[name].shape] * 3 + [(), (0,), (2, 0), (1, 2)])
            content = random.choice([random.randbytes, bytes])(np.empty(shape, kind).nbytes)
            yield archive_with(name, stored(np.frombuffer(content, kind).reshape(shape)))

    def read(content):
        path.write_bytes(content)
        riata.load(path)

    survives(read, cases())


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_batch_rows(random, cli, tmp_path, suffix):
    plain = DOCUMENT | {"transitions": [["a", "b"]]}
    rows = [{"id": 1, "model": model, "formula": "G (p -> Fq)"} for model in (DOCUMENT, plain, DIGITS)]
    quoted = json.dumps(plain).replace('"', '""')
    text = f'id,model,formula\n1,{DIGITS},"G (p -> Fq)"\n2,"{quoted}",F p\n'
    if suffix == ".jsonl":
        text = "\n".join(map(json.dumps, rows))
    cases = [damaged(random, text, "null property states \\ud800 \\u0000") for _ in range(100)]
    files = [*cases[:5], "\n".join([text, *cases])]
    if suffix == ".jsonl":
        files.append("\n".join(json.dumps(reshaped(random, row)) for row in rows * 40))
    verdicts, path = set(), tmp_path / f"rows{suffix}"
    for content in files:
        path.write_bytes(as_bytes(content))
        status, out, err = cli("batch", path, "--device", "cpu")
        assert status in (0, 1, 2), err
        verdicts.update(json.loads(line)["verdict"] for line in out.split("\n") if line)
    assert {"error", "holds"} <= verdicts


def test_btor2(random):
    words = (
        "sort array bitvec justice fair init next read write slice uext concat eq smod rol consth -9 12 19"
    )
    survives(load_text("btor2"), [damaged(random, text, words) for text in examples("*.btor2") * 300])
