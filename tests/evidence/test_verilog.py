"""The commands of docs/verilog.md, with the real Yosys."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

from tests.evidence.waveforms import read_vcd

ROOT = Path(__file__).parents[2]


def test_a_design_gets_its_verdicts_and_a_waveform_with_its_own_names(cli, peer, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(
        r"```console\n(.*?)```", (ROOT / "docs/verilog.md").read_text(encoding="utf-8"), re.DOTALL
    )
    verdicts, waveforms = [], []
    for program, *arguments in map(shlex.split, re.split(r"\n(?=\w)", "".join(blocks))):
        if program == "yosys":
            subprocess.run([peer("yosys"), *arguments], check=True)
            continue
        verdicts += re.findall(r"^\w+: \w+", cli(*arguments)[1], re.MULTILINE)
        if "--trace" in arguments:
            waveforms.append(read_vcd(tmp_path / "fifo.vcd"))
    assert sorted(verdicts) == [
        "holds: G",
        "holds: b0",
        *["holds: level_is_distance"] * 2,
        "violated: b1",
        "violated: no_overflow",
    ]
    assert cli("verify", "fifo.btor2", "proof.aig")[0] == 0
    assert len(waveforms) == 2
    for waves in waveforms:
        assert (waves["top.level"][0], waves["top.level"][-1]) == (0, 5)
        assert waves["top.distance"] == waves["top.level"]
        assert waves["top.head"] == waves["top.writer.position"]
        assert waves["top.full"] == [int(level > 4) for level in waves["top.level"]]
        assert sum(waves["top.writing"][:-1]) - sum(waves["top.reading"][:-1]) == 5
