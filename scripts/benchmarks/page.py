"""The time from a key press to the next paint, in the middle of a long model in Chromium.

The page's editor runs beside a plain text area with the same text. Some pauses are long enough for the page
to save its draft and have the model read, so that keys also arrive during that work.
"""

import random
import shutil
from typing import Any

import numpy as np
import yaml

from riata.frontends import json_format
from riata.models.kripke import Kripke, to_document
from scripts.benchmarks.service import warm_server
from scripts.measuring import print_row

LINES = 5_000
_TYPED = "typing a remark of forty letters, by key"
_COMMENTS = {"ring.smv": " -- ", "ring.yaml": " # ", "ring.json": " // "}
"""JSON has none, so there an error is marked, while the others are read and drawn again."""
_PAUSES_MS = (60, 80, 100, 120, 150, 250, 400, 700)
_WATCH = """() => {
    window.waits = [];
    // A message that is posted in an animation frame arrives after that frame's paint.
    addEventListener("keydown", ({ timeStamp }) => requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => waits.push(performance.now() - timeStamp);
        port2.postMessage(null);
    }), true);
}"""


def run(quick: bool) -> None:
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        print("\nThe page is left out: it needs chromium on the PATH")
        return
    from playwright.sync_api import sync_playwright

    typed = _TYPED[:10] if quick else _TYPED * 3
    models = {"ring.smv": _smv_ring(LINES)} | _kripke_rings(LINES)
    print(f"\nTyping a remark of {len(typed)} letters into a model of {LINES:,} lines: from key to paint\n")
    print_row("model", "median", "worst", "text area's median", "text area's worst", header=True)
    with warm_server() as port, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        for name, text in models.items():
            cells = []
            for prepare in (_editor, _text_area):
                with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
                    page = context.new_page()
                    prepare(page, f"http://127.0.0.1:{port}/", name, text)
                    waits = _type(page, _COMMENTS[name] + typed)
                cells += [f"{np.median(waits):.0f} ms", f"{max(waits):.0f} ms"]
            print_row(name, *cells)


def _editor(page: Any, url: str, name: str, text: str) -> None:
    page.goto(url)
    with page.expect_response(lambda answer: len(answer.request.post_data or "") > len(text)):
        page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": text.encode()})
    page.press("#model", "ControlOrMeta+Alt+g")
    page.keyboard.type(f"{LINES // 2}\n")
    page.press("#model", "End")


def _text_area(page: Any, url: str, name: str, text: str) -> None:
    page.set_content('<textarea id="model" cols="70" rows="30" spellcheck="false"></textarea>')
    place = len("\n".join(text.split("\n")[: LINES // 2]))
    page.locator("#model").evaluate(
        "(area, [text, place]) => { area.value = text; area.setSelectionRange(place, place); area.focus(); }",
        [text, place],
    )


def _type(page: Any, typed: str) -> list[float]:
    pauses = random.Random(0)
    page.wait_for_timeout(1000)
    page.evaluate(_WATCH)
    for key in typed:
        page.keyboard.press(key)
        page.wait_for_timeout(pauses.choice(_PAUSES_MS))
    waits = page.evaluate("waits")
    if len(waits) != len(typed) or typed not in page.evaluate("model.value ?? model.textContent"):
        raise RuntimeError("not every key arrived")
    return waits


def _smv_ring(lines: int) -> str:
    """A ring of stations, written out flat as a generator would, with ten lines for each."""
    count = lines // 10
    stations = (
        f"-- Station {n} takes the token from the one before it.\n"
        f"VAR s{n} : {{idle, waiting, sending}};\n"
        f"DEFINE busy{n} := s{n} != idle;\n"
        f"ASSIGN init(s{n}) := {'idle' if n else 'sending'};\n"
        f"  next(s{n}) := case\n"
        f"    s{n} = idle : {{idle, waiting}};\n"
        f"    s{n} = waiting & s{(n - 1) % count} = sending : sending;\n"
        f"    s{n} = sending & busy{(n + 1) % count} : idle;\n"
        f"    TRUE : s{n};\n"
        f"  esac;\n"
        for n in range(count)
    )
    return "MODULE main\n" + "".join(stations) + "INVARSPEC !(s0 = sending & s1 = sending)\n"


def _kripke_rings(lines: int) -> dict[str, str]:
    """With a line for each state and each transition."""
    count = lines // 2
    labels = {"p": np.arange(count) % 7 == 0}
    ring = Kripke(np.arange(count + 1), (np.arange(count) + 1) % count, [0], labels)
    in_yaml = yaml.safe_dump(to_document(ring), default_flow_style=None, sort_keys=False)
    return {"ring.yaml": in_yaml, "ring.json": json_format.text_of(ring)}
