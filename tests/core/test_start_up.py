"""What a check does not import, since that is most of its time on an easy problem."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("name", "text"),
    [("m.smv", "MODULE main\nVAR b : boolean;\nINVARSPEC b\n"), ("m.aag", "aag 1 1 0 1 0\n2\n2\n")],
)
def test_smv_and_circuits_are_checked_without_numba(tmp_path, name, text):
    (model := tmp_path / name).write_text(text)
    code = f"import riata, sys; print(riata.check_all({str(model)!r})[0].verdict, 'numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["violated", "False"]


def test_smv_is_simulated_without_numba(tmp_path):
    (model := tmp_path / "m.smv").write_text("MODULE main\nVAR b : boolean;\n")
    code = f"import riata, sys; print(len(riata.simulate({str(model)!r}).steps), 'numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["101", "False"]
