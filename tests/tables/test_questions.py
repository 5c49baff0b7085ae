"""A table with two readings draws a question, whose answers work. An ordinary one draws none."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from bandit_sim import InputError, fit, make_agent, posterior
from bandit_sim.tables import sheets
from tests.helpers import config, job_of, refusal, write

ADS = {"successes": "clicks", "trials": "views", "label": "ad"}
PARTS = {"successes": "clicks", "trials": "views", "arm": "ad"}
LOG = {"arm": "arm", "reward": "paid"}
HEAD, THREE = "ad,clicks,views\n", "a,9,100\nb,7,90\nc,8,95\n"
EVENTS = "A,1\nB,0\nA,0\nB,1\n" * 3
SEGMENTS = "a,All,3,29\nb,All,7,69\na,pc,1,10\nb,pc,3,30\na,tv,2,20\nb,tv,4,40\n"

pytestmark = pytest.mark.usefixtures("no_data_warnings")


def sizes(data, **keys):
    return posterior(data, **keys, prior="uniform", draws=100).trials.tolist()


def question(data, **keys):
    with pytest.raises(InputError, match=r"add `as_is: true` \(--as-is\)$") as caught:
        sizes(data, **keys)
    return str(caught.value)


# The file and its keys; the line asked of; each arm's trials by the option offered, and as it is.
CASES = {
    "near a total": (f"{HEAD}{THREE}Total,22,270", ADS, 5, [100, 90, 95], [100, 90, 95, 270]),
    "near all": (f"{HEAD}All ads,23,280\n{THREE}", ADS, 2, [100, 90, 95], [280, 100, 90, 95]),
    "an average": (f"{HEAD}a,9,100\nb,7,90\nAverage,8,95", ADS, 4, [100, 90], [100, 90, 95]),
    "another word": (f"{HEAD}{THREE}Razem,24,285", ADS, 5, [100, 90, 95], [100, 90, 95, 285]),
    "no name": (
        f"{HEAD}a,9,100\nb,7,90\n,16,190\nc,8,95",
        ADS,
        4,
        [100, 90, 95],
        [100, 90, 190, 95],
    ),
    "all devices": (f"ad,device,clicks,views\n{SEGMENTS}", PARTS, 2, [30, 70], [59, 139]),
    "a log's average": ("n,arm,paid\n1,A,1\n2,A,0\n3,B,1\nMean,A,0.5", LOG, 5, [2, 1], [3, 1]),
    "NA": ("arm,paid\n" + "Europe,1\nNA,0\nAsia,0\n" * 4, LOG, 3, [4, 4], [4, 4, 4]),
    "a last note": (f"arm,paid\n{EVENTS}\nRows,1\n", LOG, 15, [6, 6], [6, 6, 1]),
    "blank amounts": ("arm,paid\nA,\nA,35\nB,\nB,\nB,12\nA,", LOG, 2, [3, 3], [1, 1]),
    "rates": (f"{HEAD}a,0.09,100\nb,0.1,90", ADS, 2, None, [100, 90]),
    "twins": (f"{HEAD}{THREE}{THREE}", ADS, 2, None, [100, 90, 95] * 2),
    "a pivot": (f"{HEAD}a,9,100\n,7,90\nb,8,95\n,1,12", PARTS, 3, None, [100, 90, 95, 12]),
    "a slip": (f"arm,paid\n{EVENTS}a,1", LOG, 14, None, [6, 6, 1]),
    "a slip in counts": (f"{HEAD}{THREE}b.,1,5", PARTS, 5, None, [100, 90, 95, 5]),
    "a comment": (f"{HEAD}{THREE}#d,3,7", ADS, 5, None, [100, 90, 95, 7]),
}


@pytest.mark.parametrize("case", CASES)
def test_each_answer_gives_its_reading(case):
    text, keys, line, answered, as_is = CASES[case]
    asked = question(write("t.csv", text), **keys)
    assert asked.startswith(f"t.csv:{line}: ")
    assert sizes("t.csv", **keys, as_is=True) == as_is
    if answered:
        offered = yaml.safe_load(re.search(r"add `(.+?)`", asked)[1])
        assert sizes("t.csv", **keys, **offered) == answered


def test_every_door_asks_and_takes_the_answer(cli):
    write("t.csv", f"{HEAD}{THREE}d,30,100\nTotal,50,380")
    keys = {"successes": "clicks", "trials": "views"}
    table = {"type": "table", "file": "t.csv", **keys}
    assert "--as-is" in refusal(config(environment=table))
    assert (
        "on 5 arms"
        in job_of(config(environment=table | {"as_is": True})).scenario.bandit.table.account
    )
    for door in (fit, lambda data, **more: make_agent("thompson", data=data, **more)):
        with pytest.raises(InputError, match="--as-is"):
            door("t.csv", **keys)
        door("t.csv", **keys, as_is=True)
    assert "5 arms" in cli("fit", "t.csv", "--successes=clicks", "--trials=views", "--as-is").out


def test_two_columns_of_counts_are_in_doubt_only_where_their_rewards_matter():
    write("t.csv", "hit,miss,1,2\n5,95,5,95\n30,70,30,70\n15,85,15,85")
    table = {"type": "table", "file": "t.csv", "counts": ["hit", "miss"]}
    assert "--as-is" in refusal(config(environment=table))
    assert fit("t.csv", counts=["hit", "miss"]).mean[0] < 0.5
    for counts in ({"hit": 1, "miss": 2}, ["1", "2"]):
        assert sizes("t.csv", counts=counts) == [100] * 3


def saved(frame, kind):
    if kind == "frame":
        return frame
    getattr(frame, f"to_{kind}")(f"t.{kind}", index=False)
    return f"t.{kind}"


@pytest.mark.parametrize("kind", ["csv", "parquet", "frame"])
@pytest.mark.parametrize("order", ["day", "paid"])
def test_frequencies_are_seen_at_any_size(monkeypatch, kind, order):
    monkeypatch.setattr(sheets, "HEAD", 400), monkeypatch.setattr(sheets, "CHUNK", 500)
    monkeypatch.setattr("bandit_sim.tables.parquet._CHEAP", 0)
    cells = pd.MultiIndex.from_product([range(300), [*"AB"], [0, 1]])
    table = cells.to_frame(False, ["day", "arm", "paid"]).sort_values(order, kind="stable")
    table["count"] = np.random.default_rng(0).poisson(np.where(table.paid, 9, 400))
    assert "--frequency count" in question(saved(table, kind), **LOG)


def visits(seed, events):
    """A log in which each event was given an arm, with columns of many ordinary kinds."""
    rng = np.random.default_rng(seed)
    arm = rng.choice(3, events, p=rng.dirichlet([2] * 3))
    columns = {
        "user_id": rng.integers(0, events // 2, events),
        "order": rng.permutation(events),
        "time": pd.to_datetime(np.arange(events) // 2, unit="m"),
        "age": rng.integers(18, 80, events),
        "items": rng.poisson(2, events),
        "count": rng.poisson(3, events),
        "headline": [f"text {one}" for one in arm],
        "variant_price": 10 + arm,
        "device": rng.choice(["phone", "All-in-one", "desk"], events),
    }
    return pd.DataFrame({"arm": arm, "paid": rng.binomial(1, 0.3, events)} | columns)


@pytest.mark.parametrize("events", [40, 300])
def test_ordinary_logs_draw_no_question(events):
    for seed in range(15):
        log = visits(seed, events)
        assert sum(sizes(log, **LOG)) == sum(sizes(log.sort_values("arm"), **LOG)) == events


def test_a_batch_that_had_one_arm_is_no_visitor():
    log = visits(0, 300)[["arm", "paid"]].loc[np.repeat(range(100), 3)].reset_index()
    assert "--unit index" in question(log, **LOG)
    assert sum(sizes(log.rename(columns={"index": "batch"}), **LOG)) == 300


def test_ordinary_tables_of_counts_draw_no_question():
    for seed in range(60):
        rng, arms = np.random.default_rng(seed), 3 + seed % 9
        views = rng.integers(5, [12, 300, 9000][seed % 3], arms)
        table = {"ad": [f"ad {arm}" for arm in range(arms)], "views": views}
        table |= {"clicks": rng.binomial(views, 0.3), "note": rng.choice(["x", "x", ""], arms)}
        assert sizes(table, **ADS) == views.tolist()


def test_a_sum_of_small_counts_is_no_sign():
    assert sizes(write("t.csv", f"{HEAD}a,2,6\nb,3,5\nc,5,11"), **ADS) == [6, 5, 11]


def test_ratings_that_few_give_are_no_list_of_orders():
    assert sizes(write("t.csv", "arm,paid\nA,\nA,5\nB,\nB,\nB,2\nA,"), **LOG) == [1, 1]


@pytest.mark.parametrize(
    ("first", "labels"),
    [
        ("012", []),
        ("123", []),
        ("011", []),
        ("312", [*"312"]),
        ("247", [*"247"]),
        ("xy1", [*"xy1"]),
    ],
)
def test_a_first_column_names_the_arms_unless_it_counts_the_rows(first, labels):
    rows = "".join(f"{name},{clicks},90\n" for clicks, name in enumerate(first))
    keys = {"successes": "clicks", "trials": "views", "where": "clicks > 0"}
    found = posterior(write("t.csv", f",clicks,views\n{rows}"), **keys)
    assert found.label.tolist() == (labels[1:] or ["arm 0", "arm 1"])
