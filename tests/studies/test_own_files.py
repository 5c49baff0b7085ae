"""Only files that we wrote are ever replaced or deleted, and never an input."""

import shutil
from pathlib import Path

import pytest
import yaml

from bandit_sim import InputError, RunError, load, posterior, run, trace, tune
from bandit_sim.report import files
from tests.helpers import config, write

COUNTS = "ad,clicks,views\nA,50,1000\nB,90,1000\n"
TABLE = {"type": "table", "successes": "clicks", "trials": "views", "truth": "observed"}
SEARCH = {"search": {"agents.0.epsilon": {"low": 0.02, "high": 0.9}}, "budget": 300}
with_or_without = pytest.mark.parametrize("overwrite", [False, True])


@pytest.fixture(autouse=True)
def _one_quick_plot(monkeypatch):
    monkeypatch.setattr(files, "draw_plots", lambda *arguments: {"regret": {"png": b"ours"}})


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@with_or_without
@pytest.mark.parametrize(("own", "table"), [("config.yaml", "t.csv"), ("a.yaml", "arms.csv")])
def test_an_input_is_never_replaced(own, table, overwrite):
    write(own, "# my notes\n" + yaml.dump(config(environment=TABLE | {"file": table})))
    write(table, COUNTS)
    before = contents()
    with pytest.raises(InputError, match="is an input" if overwrite else "holds other files"):
        run(own, out=".", overwrite=overwrite)
    assert contents() == before


@with_or_without
def test_a_users_files_in_a_results_folder_stay(overwrite):
    run(config(), out="out")
    own = [write(f"out/{name}", "mine") for name in ("tasks.csv", "best.yaml", "regret.pdf")]
    run(config(runs=50), out="out", overwrite=overwrite)
    assert [path.read_text() for path in own] == ["mine"] * 3
    assert len(load("out").runs) == 50


@with_or_without
@pytest.mark.parametrize("name", ["summary.csv", "tables.tex", "config.yaml", "regret.png"])
def test_a_file_that_was_edited_is_the_users(name, overwrite, cli):
    run(config(), out="out")
    edited = write(f"out/{name}", Path("out", name).read_bytes() + b"# mine\n").read_bytes()
    with pytest.raises(InputError, match=f"{name}: a result would replace this file.*move it"):
        run(config(runs=50), out="out", overwrite=overwrite)
    cli("report", "out", status=0 if name == "config.yaml" else 2)
    assert Path("out", name).read_bytes() == edited
    Path("out", name).unlink()
    assert run(config(runs=50), out="out").finished


def test_a_study_that_would_replace_a_table_is_refused_before_its_runs():
    Path("out").mkdir()
    write("out/tasks.csv", "mine")
    with pytest.raises(InputError, match=r"tasks\.csv"):
        run(config(tasks=2), out="out", overwrite=True)
    assert list(contents("out")) == [Path("out/tasks.csv")]


def test_another_programs_manifest_stays_and_our_damaged_one_is_rebuilt():
    write("manifest.json", '{"name": "my app"}')
    with pytest.raises(InputError, match=r"manifest\.json: a result would replace"):
        run(config(), out=".", overwrite=True)
    run(config(), out="out")
    write("out/manifest.json", "{")
    assert run(config(), out="out", overwrite=True).finished


def test_our_own_file_is_kept_when_it_is_an_input():
    run(config(runs=1, stop={"prob_best": 0.99, "every": 50}), out="out")
    stops = Path("out/stops.csv").read_bytes()
    table = TABLE | {"file": "out/stops.csv", "successes": "successes", "trials": "pulls"}
    run(config(environment=table), out="out", overwrite=True)
    assert Path("out/stops.csv").read_bytes() == stops
    with pytest.raises(InputError, match=r"stops\.csv: this is an input"):
        run(config(environment=table, stop={"prob_best": 0.9}), out="out", overwrite=True)


def test_a_folders_config_runs_again_and_any_edits_stay():
    run(config(), out="out")
    run("out/config.yaml", out="out", runs=50)
    text = Path("out/config.yaml").read_text()
    assert "runs: 50" in text
    edited = write("out/config.yaml", "# my notes\n" + text.replace("runs: 50", "runs: 60"))
    assert len(run(edited, out="out", runs=70).runs) == 70
    assert edited.read_text().startswith("# my notes")
    assert trace("out", run=65, compiled=False).regret.sum() == pytest.approx(
        load("out").runs.regret[65]
    )


def test_a_search_and_a_trace_leave_the_users_files():
    own = [write(name, "mine") for name in ("best.yaml", "trace.csv")]
    with pytest.raises(InputError, match=r"best\.yaml"):
        tune(config("epsilon_greedy", tune=SEARCH), out=".", overwrite=True)
    with pytest.raises(InputError, match=r"trace\.csv"):
        trace(config(), out=".", compiled=False)
    assert sorted(contents()) == own


def test_a_folder_of_an_earlier_release_has_its_own_files_replaced_and_no_others():
    shutil.copytree(Path(__file__).parent / "format_3" / "waiting", "out")
    own = [write(f"out/{name}", "mine") for name in ("tasks.csv", "sweep.png")]
    earlier = write("out/waiting.png", "drawn before")
    run(config(), out="out", overwrite=True)
    assert [path.read_text() for path in own] == ["mine"] * 2
    assert not earlier.exists()
    assert not Path("out/stops.csv").exists()
    assert "uniform" not in Path("out/summary.csv").read_text()


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_a_plot_replaces_only_a_plot_of_ours(kind):
    table, columns = write("t.csv", COUNTS), {"successes": "clicks", "trials": "views"}
    for _ in range(2):
        posterior(table, **columns, plot=f"a.{kind}")
    with pytest.raises(InputError, match="not a plot of ours"):
        posterior(table, **columns, plot=write(f"b.{kind}", "mine"))
    assert Path(f"b.{kind}").read_text() == "mine"


def test_init_leaves_a_config_that_was_edited(cli):
    assert "is yours" in cli("init", write("a.yaml", "runs: 7"), "--overwrite", status=2).err
    assert Path("a.yaml").read_text() == "runs: 7"


def shown(folder="out"):
    """The files that are drawn for the user."""
    return {
        path.name: path.read_bytes()
        for path in Path(folder).iterdir()
        if path.is_file() and not path.name.startswith((".", "manifest"))
    }


def fail_at(monkeypatch, method, is_hit, error):
    plain = getattr(Path, method)

    def failing(path, argument):
        if is_hit(path):
            raise error
        return plain(path, argument)

    monkeypatch.setattr(Path, method, failing)


@pytest.mark.parametrize(
    ("method", "place", "error", "fix"),
    [
        ("replace", "out/tables.tex", PermissionError(13, "Sharing violation"), "close any"),
        ("replace", "out/.swap/tables.tex", OSError(5, "Input/output error"), "mend that"),
        ("write_bytes", "out/.swap/tables.tex", OSError(28, "No space left"), "mend that"),
    ],
)
def test_a_failure_half_way_leaves_the_earlier_files(method, place, error, fix):
    run(config(stop={"prob_best": 0.99, "every": 50}), out="out")
    before = shown()
    with pytest.MonkeyPatch.context() as patch:
        fail_at(patch, method, lambda path: path == Path(place), error)
        with pytest.raises(RunError, match=f"tables.tex: cannot write it: {error.strerror}.*{fix}"):
            run(config(seed=1), out="out", overwrite=True)
    assert shown() == before
    assert not Path("out/.swap").exists()
    run(config(seed=1), out="out")
    run(config(seed=1), out="fresh")
    assert shown().keys() == shown("fresh").keys()
    assert shown()["summary.csv"] == shown("fresh")["summary.csv"]


def test_a_report_of_a_study_that_was_cut_short_replaces_all_of_the_one_before(cli):
    first = config("uniform", stop={"prob_best": 0.99}, figures={"labels": {"uniform": "even"}})
    run(first, out="out")
    with pytest.MonkeyPatch.context() as patch:
        fail_at(patch, "replace", lambda path: path.name == "summary.csv", KeyboardInterrupt())
        with pytest.raises(KeyboardInterrupt):
            run(config("greedy"), out="out", overwrite=True)
    assert b"uniform" in shown()["config.yaml"]
    cli("report", "out")
    assert "stops.csv" not in shown()
    assert all(b"greedy" in shown()[name] for name in ("config.yaml", "summary.csv"))
