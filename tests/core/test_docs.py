"""The commands in `sh` blocks and the code in `python` blocks of the docs run as shown."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "sh") or blocks(p, "python")], ids=lambda p: p.stem
)
def test_snippets_run(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if words := shlex.split(line, comments=True):
            assert words[0] in ("riata", "scripts/run"), (
                f"a block that cannot be run is marked `console`: {line}"
            )
            status, _, err = cli(*words[1:])
            assert status != 2 and "error" not in err, (line, err)
    namespace = {"__name__": "__main__"}
    for code in blocks(page, "python"):
        exec(code, namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]+`", "code", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
