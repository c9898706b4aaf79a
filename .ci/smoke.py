"""Uses each dependency once, in an install of the wheel. It is one process, as nothing can be cached."""

import io
import json
import subprocess
import sys
import urllib.request
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import riata
from riata.cli.app import main

MICROWAVE, SAFE = "../examples/microwave.json", "G (heat -> closed)"


def run(status: int, *arguments: str) -> str:
    with (
        mock.patch.object(sys, "argv", ["riata", *arguments]),
        redirect_stdout(io.TextIOWrapper(printed := io.BytesIO(), write_through=True)) as stream,
    ):
        try:
            main()
        except SystemExit as ending:
            assert (ending.code or 0) == status, (arguments, ending.code, printed.getvalue())
        stream.flush()
        return printed.getvalue().decode()


def plain() -> None:
    assert find_spec("xgboost") is None
    assert "--timeout" in run(0, "check", "--help")
    run(2, "check", MICROWAVE, "--no-such-flag")
    run(2, "check")
    run(2, "warm")
    run(1, "check", "../examples/arbiter.yaml", "-f", "false")
    run(0, "check", "../examples/mutex.lts", "--property", "deadlock")
    for engine in ("bdd", "bmc", "smt"):
        run(1, "check", "../examples/mutex.smv", "-f", "G a.state = idle", "--engine", engine)
    assert "a run of 2 steps" in run(0, "simulate", "../examples/mutex.smv", "--steps", "2")
    assert abs(riata.probability(riata.markov_chain({0: [0, 1, 2]}), 'F "1"').probability - 0.5) < 1e-12
    (guess,) = json.loads(run(3, "check", MICROWAVE, "-f", SAFE, "--engine", "xgboost", "--json"))["results"]
    assert guess["prediction"]["probability_holds"] > 0.9
    serve()
    compile_for_a_gpu()


def serve() -> None:
    from riata.server.queries import Selection, read
    from riata.server.settings import Settings
    from riata.server.tasks.explaining import explain

    query = read(
        json.dumps({"model": json.loads(Path(MICROWAVE).read_text()), "formula": "F heat"}).encode(),
        Selection,
    )
    assert "violated" in str(explain(query, query.options(Settings()), Settings()))
    command = [sys.executable, "-m", "riata", "serve", "--port", "0", "--workers", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[3]
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            pages = ("", "docs", "compare", "requirements")
            for path in (*pages, "health", "openapi.json", "page/report.css", "static/js/pages/check.js"):
                assert opener.open(url + path, timeout=60).status == 200
        finally:
            server.terminate()


def compile_for_a_gpu() -> None:
    from riata.kernels import gpu

    kernel, hopper = gpu.KERNELS[0], SimpleNamespace(compute_capability=(9, 0))
    assert gpu.cuda.implementation == "NVIDIA"
    with mock.patch("numba.cuda.dispatcher.get_current_device", lambda: hopper):
        assert "sm_90" in gpu.cuda.compile_ptx(kernel.function, kernel.signature, cc=(9, 0))[0]


def extras() -> None:
    import distributed

    run(0, "generate", "data", "--family", "paper", "--count", "60", "--length", "6")
    run(0, "train", "data", "-o", "mine", "--rounds", "5", "--steps", "2")
    assert "gnn" in run(0, "compare", "data", "--weights", "mine")
    assert riata.check(MICROWAVE, SAFE, engine="gnn").prediction.learner == "gnn"
    run(0, "batch", "../examples/problems.jsonl", "-o", "results.parquet")
    with distributed.LocalCluster(1, host="127.0.0.1", dashboard_address=None) as cluster:
        rows = riata.check_many([(MICROWAVE, SAFE)], scheduler=cluster.scheduler_address, engine="explicit")
        assert next(rows).holds
        rows.close()


if __name__ == "__main__":
    {"plain": plain, "extras": extras}[sys.argv[1]]()
