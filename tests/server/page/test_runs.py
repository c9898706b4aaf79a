"""Running, stopping and downloading; and a server that is busy, away or behind a proxy."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import riata

TIMER = """MODULE main VAR t : 0..3; ASSIGN init(t) := 0; next(t) := (t + 1) mod 4;
INVARSPEC NAME small := t < 3; CTLSPEC AG EF t = 0; LTLSPEC G (t = 2 -> Y t = 1);"""
RUNAWAY = "MODULE main VAR t : word[64]; ASSIGN init(t) := 0uh64_0; next(t) := t + 0uh64_1;"


def hold(page, path, wanted):
    """Keep back the requests whose body is `wanted`, as a slow check would. Returns those held so far."""
    held = []
    page.route(f"**/{path}", lambda r: held.append(r) if wanted(r.request.post_data_json) else r.fallback())
    return held


def downloaded(workbench):
    return json.loads(workbench.download(workbench.page.locator("#download")))["results"]


def test_the_download_is_what_the_command_prints(workbench, tmp_path):
    (tmp_path / "timer.smv").write_text(TIMER)
    results = riata.check_all(tmp_path / "timer.smv", engine="bdd", explain=True)
    printed = [result.to_dict() for result in results]
    workbench.open(model=TIMER, engine="bdd")
    assert [row | {"seconds": 0} for row in downloaded(workbench)] == [
        row | {"seconds": 0} for row in printed
    ]


def test_states_arrive_one_by_one_and_stop_keeps_them(workbench, page, expect):
    workbench.open()
    held = hold(page, "page/explain", lambda body: body["formula"] == "F grant")
    workbench.type("formulas", "G !grant\nG (\nF grant\nG true")
    page.click("[type=submit]")
    expect(workbench.states()).to_have_text(["Refuted", "Not read", "Checking", "Waiting"])
    with page.expect_event("requestfailed"):
        page.click("#stop")
    assert (page.inner_text("#summary"), len(held)) == ("1 refuted, 1 not read, 2 stopped", 1)
    found, *skipped = downloaded(workbench)
    assert [(row["verdict"], row["exact"]) for row in skipped] == [("unknown", False)] * 3
    assert all(row.keys() - {"reason"} == found.keys() - {"route", "stage"} for row in skipped)
    assert skipped[0]["reason"].startswith("skipped: the formula cannot be read: ")
    assert (skipped[1]["formula"], skipped[1]["reason"]) == ("F grant", "skipped: the check was stopped")

    page.get_by_role("button", name="Run G true").click()
    expect(page.locator("#summary")).to_have_text("1 proved, 1 refuted, 1 not read, 1 stopped")
    assert "Proved" in page.inner_text(".result h2")


def test_a_verdict_is_never_shown_for_another_model(workbench, page, expect):
    workbench.open(model=TIMER)
    page.press("#model", "Control+End")
    page.keyboard.type(" ")
    assert workbench.states().all_inner_texts() == ["Out of date"] * 3
    expect(page.locator("#stale")).to_be_visible()
    page.get_by_role("button", name="Run small").click()
    expect(workbench.states()).to_have_text(["Refuted", "Out of date", "Out of date"])
    assert [row["verdict"] for row in downloaded(workbench)] == ["violated", "unknown", "unknown"]


def test_a_verdict_is_never_shown_for_another_property(workbench, page, expect):
    workbench.open(model=TIMER.splitlines()[0] + "CTLSPEC t < 3", logic="invar")
    assert workbench.states().all_inner_texts() == ["Proved"]
    workbench.type("formulas", "t < 3")
    assert workbench.states().all_inner_texts() == ["Out of date"]
    expect(page.locator("#formula-readings")).to_contain_text("length")
    assert downloaded(workbench)[0]["verdict"] == "unknown"
    workbench.check()
    assert workbench.states().all_inner_texts() == ["Refuted"]


def test_a_check_waits_for_the_reading_through_edits_until_it_is_stopped(workbench, page, expect):
    workbench.open(model=TIMER, formulas="G t < 4")
    held = hold(page, "page/outline", lambda body: not body["timeout"])
    workbench.type("formulas", "G t < 3")
    for leave in [lambda: page.click("#stop"), lambda: page.dispatch_event("body", "pagehide")]:
        page.click("[type=submit]")
        assert page.inner_text("#summary") == "Reading the query…"
        leave()
        assert (page.is_visible("#stop"), page.inner_text("#summary")) == (False, "1 out of date")
    page.click("[type=submit]")
    page.fill("[name=timeout]", "9")
    expect(workbench.states()).to_have_text(["Refuted"])
    assert len(held) == 1


def test_a_new_check_ends_the_longer_run_and_frees_its_worker(workbench, page, expect, server, eventually):
    def health():
        return server.request("GET", "health").json()

    workbench.open(model=RUNAWAY, formulas="t != 0uh64_ffffffffffff", logic="invar", timeout=0.1)
    with page.expect_request("**/page/explain") as longer:
        page.get_by_text("Go on with an exact run").click()
    eventually(lambda: health()["busy"])
    with page.expect_event("requestfailed", lambda request: request == longer.value):
        workbench.check()
    eventually(lambda: (health()["ready"], health()["busy"]) == (2, 0), seconds=60)


def test_another_query_ends_what_a_card_has_asked_for(workbench, page):
    workbench.open()
    hold(page, "page/probability", lambda _: True)
    with page.expect_request("**/page/probability") as slow:
        workbench.check("markov")
    with page.expect_event("requestfailed", lambda request: request == slow.value):
        page.select_option("#examples", "ctl")


def test_a_wait_for_a_worker_is_said(workbench, page, expect):
    workbench.open()
    held = hold(page, "page/explain", lambda _: True)
    page.route("**/health", lambda r: r.fulfill(json={"status": "ok", "workers": 2, "busy": 2, "queued": 1}))
    page.click("[type=submit]")
    expect(page.locator("#service-status")).to_contain_text("busy")
    assert len(held) == 1


def test_a_refusal_stands_at_its_cause(workbench, page, expect):
    workbench.open(model=TIMER)
    for nonsense in ["soon", "-1", "0", "1e9"]:
        page.fill("[name=timeout]", nonsense)
        page.click("[type=submit]")
        expect(page.locator("[name=timeout]")).to_be_focused()
        assert page.inner_text("#timeout-fault") == "Give a number above 0, up to 120."
    page.fill("[name=timeout]", "")
    page.fill("[name=main]", "other")
    expect(page.locator("#main-fault")).to_contain_text("other")
    assert page.locator(".fault:visible").count() == 1

    page.route("**/page/*", lambda r: r.fulfill(status=503, json={"error": "the queue is full"}))
    page.route("**/health", lambda r: r.fulfill(json={"status": "ok", "workers": 1, "busy": 1, "queued": 0}))
    page.fill("[name=main]", "")
    page.click("[type=submit]")
    expect(page.locator("#refusal")).to_have_text("The queue is full.")
    assert page.locator(".fault:visible").count() == 1
    expect(page.locator("#service-status")).to_contain_text("turned a request away")


@pytest.fixture
def proxy(server):
    """`with proxy(port) as port` serves the pages under /tools/riata/, and nothing else."""

    class Forwarding(BaseHTTPRequestHandler):
        def do_GET(self):
            assert self.path.startswith("/tools/riata/")
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = server.request(self.command, self.path.removeprefix("/tools/riata/"), data=body)
            self.send_response(answer.status_code)
            for name in ("Content-Type", "Content-Length", "Content-Security-Policy"):
                self.send_header(name, answer.headers[name])
            self.end_headers()
            self.wfile.write(answer.content)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    class Proxy(ThreadingHTTPServer):
        request_queue_size = 64

    @contextmanager
    def serving(port):
        with Proxy(("127.0.0.1", port), Forwarding) as started:
            threading.Thread(target=started.serve_forever, args=(0.05,)).start()
            try:
                yield started.server_port
            finally:
                started.shutdown()

    return serving


def test_under_a_prefix_and_after_the_server_was_away(workbench, page, expect, proxy):
    with proxy(0) as port:
        workbench.url = f"http://127.0.0.1:{port}/tools/riata/"
        workbench.open("requirements", requirements="G F p")
        page.get_by_role("link", name="Check").click()
        workbench.check()
        assert (page.url.startswith(workbench.url), page.inner_text("#summary")) == (
            True,
            "1 proved, 1 refuted",
        )
    workbench.type("formulas", "F grant")
    page.click("[type=submit]")
    expect(page.locator("#refusal")).to_have_text("The server does not answer.")
    expect(page.locator("#service-status")).to_contain_text("does not answer")
    with proxy(port):
        expect(page.locator("body")).not_to_contain_text("does not answer", use_inner_text=True)
        workbench.check()
        assert page.inner_text("#summary") == "1 refuted"
