"""The manual's examples run, and its generated pages are up to date."""

import json
import re
import shutil

import jsonschema
import matplotlib
import nbclient
import nbformat
import pytest
import yaml

from bandit_sim.commands.run import prepare
from docs import generate
from tests.helpers import ROOT, plan_of, write

CONFIGS = sorted([*ROOT.glob("configs/*.yaml"), *ROOT.glob("experiments/*/*.yaml")])
every_page = pytest.mark.parametrize("page", generate.PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), flags=re.S)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=pytest.mark.slow if page.parent != ROOT else ())
        for page in generate.PAGES
        if blocks(page, "console")
    ],
)
def test_commands_print_what_the_page_shows(page):
    fresh = generate.with_fresh_output(page)
    assert fresh == page.read_text("utf-8"), "run `python docs/generate.py examples`"


@every_page
def test_python_and_yaml_examples_work_and_links_lead_somewhere(page):
    matplotlib.use("agg")
    shutil.copytree(ROOT / "configs", "configs")
    names = {"__name__": "example"}
    for code in blocks(page, "python"):
        exec(code, names)
    for text in blocks(page, "yaml"):
        assert plan_of(write("configs/example.yaml", text)).jobs
    for link in re.findall(r'(?:\]\(|src=")([^)"#:]+)[)"#]', page.read_text("utf-8")):
        assert (page.parent / link).exists()


def test_generated_pages_are_up_to_date():
    assert (ROOT / "docs/reference.md").read_text("utf-8") == generate.reference()
    assert (ROOT / "docs/combinations.md").read_text("utf-8") == generate.combinations()
    assert (ROOT / "docs/tutorial.ipynb").read_text("utf-8") == generate.notebook()
    stored = json.loads((ROOT / "docs/config.schema.json").read_text("utf-8"))
    assert stored == json.loads(generate.schema())


@pytest.mark.slow
def test_the_notebook_runs_and_draws_its_pictures():
    notebook = nbformat.read(ROOT / "docs/tutorial.ipynb", as_version=4)
    nbformat.validate(notebook)
    nbclient.execute(notebook)
    shown = [one.get("data", {}) for cell in notebook.cells for one in cell.get("outputs", [])]
    assert sum("image/png" in one for one in shown) == 2
    results, steps = (one["text/html"] for one in shown if "text/html" in one)
    assert "its mean regret is" in results
    assert all("<img" in one and "<table" in one for one in (results, steps))


@pytest.fixture(scope="module")
def validator():
    return jsonschema.Draft202012Validator(json.loads(generate.schema()))


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_every_config_is_sound_and_fits_the_schema(path, validator):
    plugins = (
        [path.with_suffix(".py")]
        if path.with_suffix(".py").exists() and path.parent.name == "configs"
        else []
    )
    assert prepare(path, plugins, {}).jobs
    assert validator.is_valid(yaml.safe_load(path.read_bytes())) == (not plugins)


@pytest.mark.parametrize(
    "change",
    [
        {"horizn": 1},
        {"runs": 0},
        {"agents": [{"type": "ucb1", "prior": "uniform"}]},
        {"agents": [{"type": "thompson", "prior": "flat"}]},
    ],
)
def test_the_schema_catches_mistakes(validator, change):
    sound = yaml.safe_load((ROOT / "configs/quickstart.yaml").read_bytes())
    assert not validator.is_valid(sound | change)
