import subprocess
import sys

import pytest

from bandit_sim.base.numbers import real, whole
from tests.helpers import config, plan_of, refusal, write

CLEAN = """\
horizon: 1000
runs: 20
environment:
  type: bernoulli
  means: [0.5, 0.25]
agents:
  - type: greedy
    estimate: mode
"""
FORMS = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "utf-16": CLEAN.encode("utf-16"),
    "capitals": CLEAN.upper(),
    "thousands": CLEAN.replace("1000", "1,000"),
    "spelled": CLEAN.replace("1000", '"1 000"').replace("0.5, 0.25", "50%, 1/4"),
    "decimal commas": CLEAN.replace("[0.5, 0.25]", "\n  - 0,5\n  - 0,25"),
    "marked": f"---\n# notes\n\n{CLEAN}seed:\n...\n",
    "merged": CLEAN.replace("type: greedy", "<<: {type: greedy, estimate: mean}"),
    "one agent": CLEAN.replace("  - type", "    type"),
}


def key(content):
    return plan_of(write("a.yaml", content)).jobs[0].job.key


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    assert key(FORMS[form]) == key(CLEAN) != key(CLEAN.replace("0.25", "0.26"))


def test_every_mistake_is_reported_at_once_with_its_line():
    text = CLEAN.replace("20", "-3").replace("0.25", "25").replace("mode", "mood") + "  - thomson\n"
    assert refusal(write("a.yaml", text)).splitlines() == [
        "a.yaml:2: runs: must be at least 1, not `-3`",
        "a.yaml:5: environment.means[1]: must be at most 1, not `25`",
        "a.yaml:8: agents[0].estimate: `mood` is not a choice here; did you mean `mode`?",
        "a.yaml:9: agents[1].type: unknown type `thomson`; did you mean `thompson`?",
    ]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("0.5, 0.25", "0,5, 0,25", "a.yaml:5: in a list, `0,5` is two numbers"),
        ("1000", "1.000", "could be 1 or 1000"),
        (
            "runs: 20",
            "runs: 20\nBatch: 10",
            "a.yaml:3: Batch: unknown key; it belongs under `feedback`",
        ),
        ("runs: 20", "runs: 20\nprob_best: 0.9", "as in stop: {prob_best: ...}"),
        ("  type: bern", "\ttype: bern", "a.yaml:4: not valid YAML"),
        ("0.25]", "0.25", "a.yaml:5: not valid YAML"),
        ("20", "!!python/object/apply:os.getcwd []", "a config is plain data"),
        (CLEAN, "", "`bandit-sim init` writes an example"),
    ],
)
def test_refusals(old, new, words):
    assert words in refusal(write("a.yaml", CLEAN.replace(old, new)))


def test_numbers():
    assert [real(text) for text in ("1e-1", ".5", "5 %", "\u22122", "1/8", "0,25")] == [
        0.1,
        0.5,
        0.05,
        -2,
        0.125,
        0.25,
    ]
    assert [whole(text) for text in ("1e6", "1_000", "1'000", "010")] == [10**6, 1000, 1000, 10]
    for text in ("nan", "inf", "1/0", "1,500", "1e999", "0x10"):
        with pytest.raises(ValueError, match=r"expected a number|could be"):
            real(text)


def test_paths_are_relative_to_the_config(tmp_path):
    (tmp_path / "study").mkdir()
    write("study/ads.csv", "s,n\n1,2\n1,3\n1,4\n")
    table = "type: table\n  file: ads.csv\n  successes: s\n  trials: n"
    path = write("study/a.yaml", CLEAN.replace("type: bernoulli\n  means: [0.5, 0.25]", table))
    assert plan_of(path).jobs[0].job.problem.arms == 3


def test_an_override_is_blamed_for_its_own_mistake():
    message = refusal(config(), **{"agents.thompson.prior": "flat"})
    assert message.startswith("--set agents.thompson.prior: agents[0].prior: unknown prior")


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
AXES = "".join(f"  {key}: {[*range(1, 1001)]}\n" for key in ("horizon", "runs", "seed"))
CAPPED = """
import resource
from bandit_sim.cli import main
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with an rlimit")
@pytest.mark.parametrize(
    ("text", "words"),
    [
        (BOMB + CLEAN, "counting what aliases stand for"),
        (CLEAN.replace("means: [0.5, 0.25]", "arms: 1e12"), "must be at most 1,000,000"),
        (f"{CLEAN}sweep:\n{AXES}", "1,000,000,000 cells"),
    ],
    ids=["aliases", "arms", "sweep"],
)
@pytest.mark.slow
def test_huge_input_is_refused_within_2_gb(text, words):
    command = [sys.executable, "-c", CAPPED, "run", write("a.yaml", text)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, words in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN + "#" * 10**7, "10,000,000 bytes at most"),
        (f"{CLEAN}title: {'[' * 30}{']' * 30}", "nested more than 20 deep"),
        (CLEAN.replace("0.25", "1e12 x 0.25"), "expected a number"),
        (CLEAN.replace("0.25", "999999999999 x 0.25"), "at most 1,000,000 items"),
        (CLEAN.replace("20", "1e8"), "GB of memory"),
    ],
    ids=["size", "depth", "repeat", "repeats", "memory"],
)
def test_limits(text, words):
    assert words in refusal(write("a.yaml", text))


@pytest.mark.parametrize(
    "text", ["runs: 9\nhorizon:\u00a05\nseed: 1", "stop:\n\u00a0\u00a0- 1\n  a: 2"]
)
def test_a_no_break_space_is_named(cli, text):
    assert (
        "a.yaml:2: this has a no-break space" in cli("check", write("a.yaml", text), status=2).err
    )
