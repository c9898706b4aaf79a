"""Lists a folder of public problems as rows for `riata label`, each with its family.

A family is one design or one generator, in whatever format, size or version. Where the names do not tell
designs apart, all from one source are one family.

    python -m scripts.public_problems CORPUS > public.jsonl
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

import riata
from riata.models.systems import DelayProperty

FAMILIES = {
    "alternating bit": r"abp|bittransmission",
    "beem": r"^beem|-(back-serstep|func-interl)$",
    "bounded retransmission": r"brp",
    "distributed mutex": r"dme",
    "philosophers": r"philo|^dph|_dp4",
    "production cell": r"prodcell|production_cell",
    "bc57": r"^bc57",
    "reactor": r"reactor",
    "tcas": r"tcas",
    "queue": r"queue$",
    "short": r"^short|_short$",
    "ring": r"^ring$|_ring$",
    "mutex": r"^mutex$|_mutex1$",
    "vis": r"^(pdt|vis|texas|vcegar|bj08vending|modelche_)",
    "amba": r"^bj08amba",
    "iscas": r"^(eijk|bobsm)",
    "139": r"^139",
    "ibm": r"^6s",
    "bob": r"^bob",
    "arithmetic series": r"^(power2|shift1add|ndista)",
    "data integrity": r"^(arbitrated_top|circular_pointer|shift_register)",
    "ken": r"^ken",
    "necla": r"^necla",
    "pci": r"^pci",
    "zipcpu": r"^zip",
}
"""By a pattern in the file's name. Otherwise the family is the first word of that name."""
_MODELS = ("circuits/hwmcc*/*.aig", "circuits/liveness/*.aig", "smv-hard/*.smv", "smv/*.smv", "fsp/*.lts")
_MOST_PROPERTIES = 6
"""Of one file."""


def family_of(path: Path) -> str:
    named = (family for family, pattern in FAMILIES.items() if re.search(pattern, path.stem))
    return next(named, None) or re.split("[^a-z]", path.stem.lower())[0]


def rows(corpus: Path) -> Iterator[dict[str, Any]]:
    for path in (path for pattern in _MODELS for path in sorted(corpus.glob(pattern))):
        for number in _numbers(path):
            name = f"{path.relative_to(corpus)}#{number}"
            yield {"id": name, "family": family_of(path), "model": str(path), "property": number}
    for path in sorted(corpus.glob("requirements/*/*.pltl")):
        asked = {"question": "sat", "requirements": path.read_text(), "format": "pltl"}
        yield {"id": str(path.relative_to(corpus)), "family": path.parent.name, **asked}


def _numbers(path: Path) -> list[int]:
    """Evenly spaced properties, counted from one."""
    with suppress(riata.InputError):
        own = enumerate(riata.load(path).properties(riata.Options()), 1)
        numbers = [number for number, prop in own if not isinstance(prop, DelayProperty)]
        places = np.linspace(0, len(numbers) - 1, min(len(numbers), _MOST_PROPERTIES))
        return [numbers[round(place)] for place in places]
    return []


if __name__ == "__main__":
    for row in rows(Path(sys.argv[1]).resolve()):
        print(json.dumps(row))
