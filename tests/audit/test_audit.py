"""Every feature, alone and in every pair that is allowed, does what the manual says."""

import ast
from functools import cache
from itertools import cycle, product
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest

from bandit_sim.agents import AGENTS, lazy
from bandit_sim.agents.feedback.settings import Feedback
from bandit_sim.agents.stopping.settings import Margin, Stop
from bandit_sim.environments import ENVIRONMENTS
from bandit_sim.posteriors.priors.forms import Mixed
from bandit_sim.simulation import plan
from bandit_sim.studies.config.settings import StudySettings
from bandit_sim.tables.sources import CountSource
from tests.audit import cover
from tests.audit.features import FEATURES, completed, config_of

pytestmark = pytest.mark.filterwarnings("ignore::bandit_sim.DataWarning")

ALLOWED_PAIRS = cover.pairs_in(cover.stored())
# These settings move no number of a run, or the tests that are named hold them to account.
NOT_AUDITED = {
    *("title", "name", "names", "label", "baseline", "confidence", "figures", "paper", "sweep"),
    "units",
    "reference",  # test_findings.py
    *("seed", "checkpoints"),  # tests/simulation/test_randomness.py, and the golden runs
    *("method", "simulation", "exact"),  # test_relations.py
    *("until", "settled"),  # tests/studies
    "measure",  # tests/report/test_measure.py
    "tune",  # tests/commands
    *("propensity", "split", "fixed"),  # of a replay: tests/environments/test_replay.py
    *(
        *CountSource.model_fields,
        "point",
        "comma",
        "earlier",
        "later",
    ),  # how a table is read: tests/tables
}


def cases(sets):
    """The quick tests have every fortieth."""
    for number, names in enumerate(sets):
        marks = [pytest.mark.slow] if number % 40 else []
        yield pytest.param(names, id=", ".join(names), marks=marks)


@pytest.mark.parametrize("name", FEATURES)
def test_a_feature_alone(name, audited):
    audited(completed([name]))


@pytest.mark.parametrize("names", list(cases(cover.stored())))
def test_features_together(names, audited):
    audited(names, runs=2)


def setting(part):
    return [name for name, feature in FEATURES.items() if part in feature.keys]


def allowed(sets):
    """Those whose every pair is in the cover, which holds all the pairs that are allowed."""
    return (names for names in sets if cover.pairs_in([names]) <= ALLOWED_PAIRS)


def late_pairs():
    """Pair each agent feature with a batch and a held batch, one of them large. Delays look alike
    to an agent, and so do the ways to count a pending pull, so it gets one of each, in turn."""
    pending = ["failure", "weighted"]
    batches = [("batch", "large held batch"), ("large batch", "held batch")]
    others = {*pending, *batches[0], *batches[1]}
    delays = [name for name in setting("feedback") if name not in others]
    turns = cycle(batches), cycle(delays), cycle(pending)
    for name, two, delay, way in zip(setting("agent"), *turns, strict=False):
        yield from allowed(product([name], [*two, delay, way]))


@pytest.mark.parametrize("pair", list(cases(late_pairs())))
def test_an_agents_feature_under_late_feedback(pair, audited):
    """In a crowded set a rule may end the run first, so these pairs are also audited by themselves.
    Batches get more runs, since an agent makes few choices in each."""
    audited(completed(pair), runs=6 if FEATURES[pair[1]].group == "batch" else 2)


@pytest.mark.parametrize("distribution", ["geometric delay", "listed delays", "delays by arm"])
def test_a_deadline_that_passes_within_a_batch(distribution, audited):
    audited(completed([distribution, "weighted", "deadline", "batch", "turnover"]))


@pytest.mark.slow
def test_the_cover_holds_every_pair_that_is_allowed():
    assert not cover.allowed_pairs_outside(cover.stored()), "run `python -m tests.audit.cover`"


def choices(annotation):
    if get_origin(annotation) is Literal:
        return set(get_args(annotation))
    return {choice for inner in get_args(annotation) for choice in choices(inner)}


def parts(kind, configs):
    """Each mapping in these configs that has settings of this kind."""
    for config in configs:
        (agent,), world, stop = config["agents"], config["environment"], config.get("stop", {})
        found = {StudySettings: config, Feedback: config["feedback"], Stop: stop}
        found |= {AGENTS.get(agent["type"]): agent, ENVIRONMENTS[world["type"]]: world}
        found |= {Margin: stop.get("superior"), Mixed: agent.get("prior")}
        if isinstance(found.get(kind), dict):
            yield found[kind]


@cache
def audited_configs():
    return [*map(config_of, cover.stored())]


def unaudited(kind):
    """The keys, and the choices of their values, that no audited config has."""
    used, missing = list(parts(kind, audited_configs())), set()
    for key, field in kind.model_fields.items():
        values = [part[key] for part in used if key in part]
        missing |= {one for one in choices(field.annotation) if one not in [field.default, *values]}
        if not values:
            missing.add(key)
    return missing


@pytest.mark.parametrize(
    "kind",
    [StudySettings, Feedback, Stop, Margin, Mixed, *AGENTS.values(), *ENVIRONMENTS.values()],
    ids=lambda kind: kind.__name__,
)
def test_every_setting_is_audited(kind):
    inherited = {key for base in kind.__bases__ for key in base.model_fields}
    features = {key for one in FEATURES.values() for keys in one.keys.values() for key in keys}
    values = [v for one in FEATURES.values() for keys in one.keys.values() for v in keys.values()]
    missing = unaudited(kind) - NOT_AUDITED - (inherited & features)
    assert not [one for one in missing if one not in values], "add it to features.py"


def test_a_new_setting_or_choice_is_missed(monkeypatch):
    class Wider(AGENTS["greedy"]):
        estimate: Literal["mean", "mode", "median"] = "mean"
        patience: int = 0

    monkeypatch.setitem(AGENTS, "greedy", Wider)
    assert {"median", "patience"} <= unaudited(Wider)


def test_the_reference_shares_no_code_with_the_product():
    for path in Path(__file__).with_name("reference").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", None) or node.names[0].name
                is_ours = module.startswith(("bandit_sim", "tests"))
                assert not is_ours or module.startswith("tests.audit.reference"), path


LATE_LISTS = product(["slots", "cascade"], setting("feedback"), ["thompson", "kl_ucb"])


@pytest.mark.parametrize("names", list(cases(allowed(LATE_LISTS))))
def test_lists_under_late_feedback(names, audited):
    audited(completed(names))


IN_BULK = ["delay", "drop_below", "futility", "final_look", "prices", "lowest", "warm start"]


@pytest.mark.parametrize("name", IN_BULK)
def test_thompsons_batches_from_its_probabilities(name, audited, monkeypatch):
    """The audit's runs are too short for a batch that would be split so by itself."""
    monkeypatch.setattr(plan, "_PULLS_FOR_BETAS", 0)
    audited(completed(list({name: 0, "large batch": 0, "delay": 0})))


@pytest.mark.parametrize(
    "name", ["thompson", "delay", "large batch", "lowest", "warm start", "tasks", "prob_best"]
)
def test_thompson_drawing_ahead(name, audited, monkeypatch):
    """The audit has too few arms for that."""
    monkeypatch.setattr(lazy, "ARMS", range(2, 33))
    audited(completed([name]))
