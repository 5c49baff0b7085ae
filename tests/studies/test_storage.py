"""Nothing finished is lost, and nothing stale is used."""

import errno
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml

from bandit_sim import DataWarning, InputError, RunError, load, run
from bandit_sim.studies.execution import costs, evaluator
from bandit_sim.studies.storage.folder import Folder
from tests.helpers import config, store, tables, write

STUDY = config("thompson", "greedy", horizon=2000, runs=3000)


@pytest.fixture
def computed(monkeypatch):
    """The agent and run of everything that is simulated."""
    log, simulate = [], evaluator.compute_block

    def spy(job, runs, *rest):
        log.extend((job.agent.name, run) for run in runs)
        return simulate(job, runs, *rest)

    monkeypatch.setattr(evaluator, "compute_block", spy)
    return log


def blocks():
    return sorted(Path("out").glob("blocks/*/*.npz"))


def interrupted(study, at_run):
    write_block = Folder.write

    def interrupt(folder, key, runs, block):
        if runs.start >= at_run:
            raise KeyboardInterrupt
        write_block(folder, key, runs, block)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Folder, "write", interrupt)
        with pytest.raises(KeyboardInterrupt):
            store(study, workers=1)


@pytest.mark.parametrize("at_run", [0, 600])
def test_an_interrupted_extension_hides_nothing_and_bars_neither_command(at_run, computed):
    short, long = config(horizon=100, runs=150), config(horizon=100, runs=2000)
    first = store(short)
    interrupted(long, at_run)
    with pytest.warns(DataWarning, match="unfinished"):
        assert load("out").runs[:150].equals(first.runs)
    assert tables(store(short)) == tables(first)
    computed.clear()
    extended = store(long)
    assert min(run for _, run in computed) == at_run
    assert tables(extended) == tables(run(long))


def test_stopped_half_way_the_finished_runs_are_on_disk():
    interrupted(STUDY, at_run=1500)
    with pytest.warns(DataWarning, match="unfinished"):
        partial = load("out")
    assert not partial.finished
    assert "unfinished" in str(partial)
    assert 1000 <= partial.summary.runs.min() < 3000
    assert tables(store(STUDY)) == tables(run(STUDY))


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("name", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
@pytest.mark.slow
def test_a_killed_process_is_resumed(name, status):
    study = STUDY | {"runs": 20_000}
    expected = tables(run(study))
    command = [sys.executable, "-m", "bandit_sim", "run", write("a.yaml", yaml.dump(study))]
    with subprocess.Popen(
        [*command, "--out", "out", "--workers", "1"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),  # if ignored
    ) as process:
        while len(blocks()) < 3 and process.poll() is None:
            time.sleep(0.01)
        with pytest.raises(InputError, match="another process is writing"):
            store(study)
        process.send_signal(getattr(signal, name))
        assert process.wait() == status
        assert b"Traceback" not in process.stderr.read()
    assert tables(store(study)) == expected


def test_a_full_disk_loses_nothing(monkeypatch):
    replace = Path.replace

    def fail(path, target):
        if len(blocks()) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail)
        with pytest.raises(RunError, match=r"No space left.*Finished runs .* are safe"):
            store(STUDY)
    assert len(blocks()) == 3
    assert tables(store(STUDY)) == tables(run(STUDY))


@pytest.mark.parametrize(("runs", "reused"), [(1000, 1000), (1030, 1000), (777, 600)])
def test_only_what_is_new_is_computed(runs, reused, computed, monkeypatch):
    store(config(horizon=100, runs=runs))
    computed.clear()
    monkeypatch.setattr(costs, "run_seconds", lambda job: 1.0)  # no guess moves a boundary
    longer = config(horizon=100, runs=2000)
    results = store(longer)
    assert sorted(computed) == [("thompson", run) for run in range(reused, 2000)]
    assert tables(results) == tables(run(longer))
    computed.clear()
    store(longer | {"agents": ["greedy", {"type": "thompson", "name": "renamed"}]})
    assert {name for name, _ in computed} == {"greedy"}


def test_a_new_sweep_value_is_all_that_is_computed(computed):
    store(config(sweep={"seed": [1, 2]}))
    computed.clear()
    store(config(sweep={"seed": [0, 1, 2]}))
    assert len(computed) == 40


@pytest.mark.parametrize("damage", ["cut", "flip", "swap"])
def test_a_damaged_block_is_noticed_and_recomputed(damage):
    expected = tables(store(STUDY))
    victim, other = blocks()[:2]
    content = bytearray(victim.read_bytes())
    content[len(content) // 2] ^= 1
    victim.write_bytes({"cut": content[:-50], "flip": content, "swap": other.read_bytes()}[damage])
    with pytest.warns(DataWarning, match="unfinished"):
        load("out")
    assert tables(store(STUDY)) == expected


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"seed": 1}, "the seed has changed"),
        ({"horizon": 51}, "the horizon has changed"),
        ({"runs": 39}, "it has 40 runs there, which is more"),
        ({"agents": ["greedy"]}, "the config no longer has that agent"),
        ({"agents": [{"type": "thompson", "prior": "jeffreys"}]}, "its settings have changed"),
        ({"feedback": {"delay": 1}}, "`feedback` has changed"),
        ({"environment": {"type": "bernoulli", "arms": 3}}, "the environment has changed"),
    ],
)
def test_other_results_are_not_destroyed_unasked(change, reason):
    before = tables(store(config()))
    with pytest.raises(InputError, match=rf"\({reason}\).*--overwrite"):
        store(config() | change)
    assert tables(load("out")) == before
    assert tables(store(config() | change, overwrite=True)) == tables(run(config() | change))


def test_a_changed_input_file_is_a_change():
    study = config(environment={"type": "table", "file": "t.csv", "successes": "s", "trials": "n"})
    write("t.csv", "s,n\n1,4\n3,4\n")
    store(study)
    write("t.csv", "s,n\n1,4\n2,4\n")
    with pytest.raises(InputError, match=r"the environment has changed; \.\./t\.csv is edited"):
        store(study)


def test_another_versions_blocks_are_not_reused(monkeypatch):
    store(config())
    monkeypatch.setattr("bandit_sim.simulation.job.NUMBERS_VERSION", -1)
    with pytest.raises(InputError, match="made them, and its runs cannot be added to"):
        store(config())


def test_other_files_are_never_touched():
    Path("out").mkdir()
    write("out/notes.txt", "mine")
    with pytest.raises(InputError, match="holds other files"):
        store(config())
    assert [path.name for path in Path("out").iterdir()] == ["notes.txt"]
    store(config(), overwrite=True)
    assert Path("out/notes.txt").read_text() == "mine"


def test_the_stored_config_runs_again_to_the_same_results():
    write("t.csv", "s,n\n1,4\n3,4\n")
    environment = {"type": "table", "file": "t.csv", "successes": "s", "trials": "n"}
    sweep = {"agents.thompson.prior": ["jeffreys", {"mean": 0.1, "strength": 3}]}
    first = store(config("thompson", "greedy", environment=environment, sweep=sweep))
    assert tables(run("out/config.yaml")) == tables(first)
