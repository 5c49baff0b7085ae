"""Never regenerate a released format's folders: they stand for results that users have stored."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from bandit_sim import InputError, load
from bandit_sim.studies.storage.manifest import FORMAT
from tests.helpers import config, store

HERE = Path(__file__).parent
FOLDERS = sorted(HERE.glob("format_*/*"))
TUNED = ("tuned", "judged")

pytestmark = pytest.mark.filterwarnings("ignore:The log is too small")


def test_every_format_has_its_folders():
    assert {folder.parent.name for folder in FOLDERS} == {f"format_{n + 1}" for n in range(FORMAT)}


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_every_format_opens_whole(folder):
    results = load(shutil.copytree(folder, "moved"))
    number = json.loads(Path("moved/manifest.json").read_text())["format"]
    assert folder.parent.name == f"format_{number}"
    assert results.finished
    assert results.verdict
    assert bool(results.best) == (folder.name in TUNED)
    for path in Path("moved").glob("*.csv"):
        stored = pd.read_csv(path)
        pd.testing.assert_frame_equal(
            getattr(results, path.stem)[stored.columns], stored, check_dtype=False
        )


@pytest.mark.slow
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_every_format_can_be_drawn_again(folder, cli):
    cli("report", shutil.copytree(folder, "moved"))
    assert {path.stem for path in Path("moved").glob("*.png")} == set(load("moved").figures)
    assert Path("moved/best.yaml").exists() == (folder.name in TUNED)


def test_a_run_into_a_folder_of_format_1_is_refused_with_the_reason():
    shutil.copytree(HERE / "format_1" / "sweep", "out")
    with pytest.raises(InputError, match=r"bandit-sim 1\.0\.0 made them"):
        store("out/config.yaml")
    assert load("out").finished


def test_a_newer_format_is_refused():
    store(config())
    manifest = Path("out/manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": FORMAT + 1}))
    with pytest.raises(InputError, match=rf"format {FORMAT + 1}.*upgrade bandit-sim"):
        load("out")


def test_a_folder_of_format_1_gets_a_verdict_on_its_designs():
    results = load(shutil.copytree(HERE / "format_1" / "trade_off", "moved"))
    assert "mean regret is" in results.verdict
    assert "To see the error rate" in results.verdict
