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
def test_python_and_yaml_examples_work(page):
    matplotlib.use("agg")
    shutil.copytree(ROOT / "configs", "configs")
    names = {"__name__": "example"}
    for code in blocks(page, "python"):
        exec(code, names)
    for text in blocks(page, "yaml"):
        assert plan_of(write("configs/example.yaml", text)).jobs


@every_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(
        r'(?:\]\(|src=")([^)"#:]*)#?([^)":]*)[)"]', page.read_text("utf-8")
    ):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), flags=re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings
            ]


def test_generated_pages_are_up_to_date():
    for path, text in generate.generated().items():
        read = json.loads if path.suffix == ".json" else str
        assert read(path.read_text("utf-8")) == read(text), "run `python docs/generate.py`"


@pytest.mark.parametrize("form", [form for forms in generate.PRIORS for form in forms])
def test_every_listed_form_of_prior_is_taken(form):
    shutil.copytree(ROOT / "configs/data", "data")
    kind = "bernoulli, prior: {mixture: [[1, 2], [2, 1]]}"
    if "sd" in form:
        kind = "gaussian"
    elif "4, 2, 1" in form:
        kind = "categorical, values: [1, 2, 3]"
    text = f"environment: {{type: {kind}, arms: 2}}\nagents: [{{type: thompson, prior: {form}}}]"
    assert plan_of(write("a.yaml", f"horizon: 9\nruns: 9\n{text}")).jobs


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
