"""Run in the emulator: a client without a GPU has a batch checked on the GPUs of two workers."""

import json
import os
import sys
from pathlib import Path

import distributed

import riata
from riata.kernels import devices


def main(problems):
    rows = [json.loads(line) for line in Path(problems).read_text().splitlines()]
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    assert not devices.cuda_available()
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        processes=True,
        env={"CUDA_VISIBLE_DEVICES": "1,2"},
    )
    with cluster, distributed.Client(cluster) as client:
        results = list(riata.check_many(rows, scheduler=cluster.scheduler_address, device="cuda"))
        assert sorted(client.run(os.getenv, "CUDA_VISIBLE_DEVICES").values()) == ["1", "2"]
    assert [result.holds for result in results] == [row["holds"] for row in rows]
    assert {result.device for result in results} == {"cuda"}
    print("on the workers' GPUs")


if __name__ == "__main__":
    main(sys.argv[1])
