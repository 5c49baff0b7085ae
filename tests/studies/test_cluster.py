"""A real scheduler and worker processes, on loopback."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from bandit_sim import InputError, run
from bandit_sim.studies.execution.cluster import Dask
from bandit_sim.studies.storage.folder import Folder
from tests.helpers import ROOT, config, store, tables, write

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_workers_need_neither_the_input_file_nor_the_plugin(client):
    """They were started in another folder, so they could not find either."""
    write("t.csv", "s,n\n1,4\n3,4\n")
    write("beside_the_plugin.py", "def first(): return 1")
    code = (ROOT / "configs" / "plugin.py").read_text().replace("@compiled\n", "")
    code = code.replace("self.state[1] - 1", "self.state[1] - first()")
    plugins = [write("mine.py", f"from beside_the_plugin import first\n{code}")]
    environment = {"type": "table", "file": "t.csv", "successes": "s", "trials": "n"}
    study = config("stay_or_switch", environment=environment)
    remote = run(study, plugins=plugins, executor=client.scheduler.address)
    assert tables(remote) == tables(run(study, plugins=plugins))


@pytest.mark.slow
def test_losing_a_worker_changes_nothing(client, monkeypatch):
    study = config(horizon=2000, runs=20_000)
    expected, write_block = tables(run(study)), Folder.write
    victims = list(client.run(os.getpid).values())[:1]

    def kill_then_write(folder, key, runs, block):
        if victims and runs.start > 3000:
            os.kill(victims.pop(), signal.SIGTERM)
        write_block(folder, key, runs, block)

    monkeypatch.setattr(Folder, "write", kill_then_write)
    assert tables(store(study, executor=client)) == expected
    assert not victims


def test_a_job_goes_to_the_scheduler_once(client, monkeypatch):
    sent, submit = [], client.submit

    def spy(function, *arguments, **options):
        sent.append(any(isinstance(argument, bytes) for argument in arguments))
        return submit(function, *arguments, **options)

    monkeypatch.setattr(client, "submit", spy)
    run(config(runs=1000), executor=client)
    assert (sum(sent), len(sent)) == (1, 6)


def test_an_interrupt_frees_the_workers(client, monkeypatch):
    def is_playing():
        from bandit_sim.studies.execution import remote

        return any(remote._playing.values())

    def interrupt_once_begun(dask):
        if any(client.run(is_playing).values()):
            raise KeyboardInterrupt

    client.wait_for_workers(2)
    monkeypatch.setattr(Dask, "check", interrupt_once_begun)
    with pytest.raises(KeyboardInterrupt):
        run(config(environment=[0.5, 0.5], horizon=1e12, runs=8), executor=client)
    for worker in client.nthreads():
        assert client.submit(abs, -1, workers=[worker], pure=False).result(timeout=120) == 1


def test_waiting_is_told_and_a_lost_scheduler_is_one_line():
    options = {"host": "127.0.0.1", "dashboard_address": None}
    file = write("study.yaml", yaml.safe_dump(config()))
    with distributed.LocalCluster(n_workers=0, **options) as cluster:
        command = [sys.executable, "-m", "bandit_sim", "run", file, "--cluster"]
        process = subprocess.Popen([*command, cluster.scheduler_address], stderr=-1, text=True)
        assert process.stderr.readline().startswith("Waiting for Dask workers")
    (line,) = process.communicate(timeout=120)[1].splitlines()
    assert "the same command goes on" in line
    assert process.returncode == 1


def test_any_executor_will_do():
    with ThreadPoolExecutor(2) as pool:
        assert tables(run(config(), executor=pool)) == tables(run(config()))


def test_a_bad_address_is_refused():
    with pytest.raises(InputError, match="check the address"):
        run(config(), executor="nonsense://127.0.0.1")
