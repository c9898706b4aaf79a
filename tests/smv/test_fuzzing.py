"""Damaged programs are read or refused with a message, and never end in another exception."""

import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

import riata
from tests.smv import random_models as generate

WORDS = """next init self ( ) [ ] { } .. . :: ? : 0 -1 99 1.5 0sd3_4 array of process word signed TRUE X AG E
U union in mod - ! count resize READ WRITE CONSTARRAY typeof floor integer real DEFINE VAR ISA main IN NAME"""
STRUCTURES = """MODULE m(up, k) VAR v : array 0..k of 0..2; DEFINE up.d := v[1]; t := [[1, 2], [0, 1]];
ASSIGN next(v[0]) := t[up.n][0]; SPEC NAME s := EF v[0] = 1
MODULE main VAR n : 0..1; p : m(self, 2); r : array word[1] of word[2]; FROZENVAR z : {0, k2};
TRANS next(r) = WRITE(r, 0ud1_0, READ(r, 0ud1_1)) INVARSPEC d in 0..2 & z != 1 IN self"""


def seeds(rng):
    yield generate.program(rng) + generate.specifications(rng, 1)
    yield generate.EXPRESSION_MODEL + f"INVARSPEC {generate.truth(rng, 2)}"
    yield STRUCTURES
    yield from (path.read_text() for path in sorted(Path(__file__).parents[2].glob("examples/*.smv")))


def damaged(rng, text):
    tokens = re.findall(r"\w+|<->|->|:=|::|\.\.|[<>!]=|\S", re.sub("--.*", "", text))
    for _ in range(rng.randint(1, 2)):
        place = rng.randrange(len(tokens))
        tokens[place : place + rng.randrange(2)] = [rng.choice(rng.choice([tokens, WORDS.split()]))][
            : rng.randrange(5)
        ]
    return " ".join(tokens)


@pytest.mark.parametrize("seed", range(4))
def test_damaged_programs(seed):
    rng, checked = random.Random(seed), 0
    for text in list(seeds(rng)) * 40:
        with suppress(riata.InputError):
            riata.check_all({"format": "smv", "text": damaged(rng, text)}, timeout=0.1, bound=3)
            checked += 1
    assert checked
