"""A real Dask scheduler and two worker processes, on loopback."""

import json
import socket
import subprocess
import sys
import time

import pytest

from claimdash import ClaimdashError, plan_study, train
from claimdash.modelling.running.runner import Training
from claimdash.reading import from_frame
from tests.modelling.making import statuses

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"

    def start(*words):
        command = [sys.executable, "-m", "dask", *words, "--host=127.0.0.1", "--no-dashboard"]
        command += [f"--scheduler-file={file}", "--dashboard-address=127.0.0.1:0"]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port=0")]
    processes += [
        start("worker", "--nthreads=1", "--no-nanny", f"--local-directory={folder}") for _ in range(2)
    ]
    try:
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")) and time.monotonic() < deadline:
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def local():
    table = from_frame(statuses(2000))
    return train(table, plan_study(table, "Status", models=["linear", "forest", "svm", "ensemble"], folds=5))


def assert_same(run, local):
    assert run.models == local.models
    assert {
        model: abs(run.output(model) - local.output(model)).max() for model in run.models
    } == dict.fromkeys(run.models, 0)


def test_a_cluster_gives_the_local_predictions(cluster, local, monkeypatch):
    monkeypatch.setattr("claimdash.turns.turn", None)  # Nothing may be fitted here.
    assert_same(train(local.table, local.study, cluster=cluster[0]), local)


def test_cancel_stops_a_cluster_run(cluster, local):
    training = Training(local.table, local.plan)
    assert training.finish(cluster[0], lambda _: training.cancel.set()).cancelled
    assert len(training.done) < len(training.parts) / 2


def test_a_worker_that_ends_midway_loses_nothing(cluster, local):
    address, workers = cluster

    def end_a_worker(training):
        if len(training.done) == len(training.parts) // 2:
            workers[0].kill()

    assert_same(Training(local.table, local.plan).finish(address, end_a_worker), local)
    assert workers[0].poll() is not None


def test_an_address_where_nothing_answers(local):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(ClaimdashError, match="No Dask scheduler answers"):
            train(local.table, local.study, cluster=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
