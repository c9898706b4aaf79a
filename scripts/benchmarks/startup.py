"""What a new install waits for: the README's first example, and `riata warm`, with nothing compiled."""

import os
import tempfile
from unittest import mock

from scripts.measuring import RIATA, ROOT, print_row, run_command

_FIRST_EXAMPLE = ("check", str(ROOT / "examples/microwave.json"), "-f", "G (start -> F heat)")


def run(quick: bool) -> None:
    print("\n## First runs, from start to exit\n")
    print_row("Command", "Nothing compiled", "Again", header=True)
    for arguments in [_FIRST_EXAMPLE] if quick else [_FIRST_EXAMPLE, ("warm",)]:
        with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
            runs = [run_command([*RIATA, *arguments]) for _ in range(2)]
        if any(each.status not in (0, 1) for each in runs):
            raise RuntimeError(f"riata {arguments[0]} failed")
        print_row(arguments[0], *(f"{each.seconds:.3g} s" for each in runs))
