"""A table in any shape, or in several at once, gives the numbers of the plain one."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

from bandit_sim import DataWarning, InputError, fit, posterior
from bandit_sim.base import limits
from bandit_sim.commands.evidence import Evidence
from tests.helpers import config, job_of, real_data, refusal, write
from tests.simulation import golden

CLICKS = {"successes": "clicks", "trials": "views"}
LOG = {"arm": "arm", "reward": "paid"}

pytestmark = pytest.mark.filterwarnings("error::bandit_sim.DataWarning")
quiet = pytest.mark.usefixtures("no_data_warnings")


def log_of(kind, arms=3, events=240, seed=0):
    rng = np.random.default_rng(seed)
    arm = np.arange(events) % arms
    rates = rng.beta(2, 3, arms)[arm]
    paid = {
        "binary": rng.binomial(1, rates),
        "ratings": 1 + rng.binomial(4, rates),
        "amounts": rng.binomial(6, rates) ** 2 / 2 + 1,
    }
    return pd.DataFrame({"arm": [f"ad {one:02}" for one in arm], "paid": paid[kind]})


def dressed(log, shapes):
    """Write a log in these shapes, and give the keys that read it, with the plain log whose
    events are in the same order."""
    keys, table = dict(LOG), log.astype({"paid": object})
    if "frequency" in shapes:
        table = table.value_counts(sort=False).reset_index(name="n")
        log = (
            log.iloc[:0] if table.empty else table.loc[table.index.repeat(table.n), ["arm", "paid"]]
        )
        table.loc[len(table)] = "ad 00", 7, 0
        keys["frequency"] = "n"
    if "unit" in shapes:  # a second row adds a part of an amount, or repeats a success
        is_binary = set(log.paid) == {0, 1}
        table = table.assign(user=[f"u{row}" for row in range(len(table))])
        again = table[::3].assign(paid=table.paid[::3] if is_binary else 1)
        table.loc[again.index, "paid"] -= 0 if is_binary else 1
        table = pd.concat([table, again], ignore_index=True)
        keys["unit"] = "user"
    if "scores" in shapes:
        words = {paid: f"Word {place}x" for place, paid in enumerate(table.paid.unique())}
        table["paid"] = table.paid.map(words).astype(object)
        keys["scores"] = {word.upper(): float(paid) for paid, word in words.items()}
    if "missing" in shapes:
        table = pd.concat([table[:3].assign(paid=[99, "n/k", None]), table], ignore_index=True)
        table = table.iloc[[*range(3, len(table)), 0, 1, 2]]
        keys["missing"] = "99,N/K"
    if "header" in shapes:
        places = {name: place + 1 for place, name in enumerate(table)}
        keys |= {
            key: places[keys[key]] for key in ("arm", "reward", "frequency", "unit") if key in keys
        }
        keys["header"] = False
    if "jsonl" in shapes:
        table.to_json(file := "t.jsonl.gz", orient="records", lines=True)
    else:
        text = table.to_csv(index=False, header="header" not in shapes)
        if "table" in shapes and "header" not in shapes:
            text = f"May\n{table[:5].to_csv(index=False)}\nJune\n{text}\nSource: made up"
            keys["table"] = 2
        file = write("t.csv", text)
    log.to_csv("plain.csv", index=False)
    return {"file": file, **keys}


SHAPES = "frequency", "unit", "scores", "missing", "header", "jsonl", "table"
TOGETHER = [
    shapes
    for size in (1, 2, 5)
    for shapes in itertools.combinations(SHAPES, size)
    if not {"frequency", "unit"} <= set(shapes)
]


@quiet
@pytest.mark.parametrize("kind", ["binary", "ratings", "amounts"])
@pytest.mark.parametrize("shapes", TOGETHER, ids=" ".join)
def test_a_log_in_any_shapes_is_the_plain_log(shapes, kind):
    keys = dressed(log_of(kind), shapes)
    for environment in ("table", "replay"):
        plain = {"type": environment, "file": "plain.csv", **LOG}
        shaped = {"type": environment, **keys}
        assert job_of(config(environment=shaped)).key == job_of(config(environment=plain)).key
    found = posterior(keys.pop("file"), **keys, draws=100)
    pd.testing.assert_frame_equal(found, posterior("plain.csv", **LOG, draws=100))


@quiet
@pytest.mark.parametrize("shape", SHAPES)
def test_fit_reads_each_shape(shape):
    keys = dressed(log_of("binary", arms=12), [shape])
    assert fit(keys.pop("file"), **keys) == fit("plain.csv", **LOG)


@quiet
def test_the_golden_runs_come_from_other_shapes_too():
    ads = pd.read_csv(golden.TABLE["file"], comment="#")
    ads = ads.assign(ad=[f"ad {row}" for row in range(len(ads))])
    pd.concat([ads.assign(clicks=0, views=1), ads]).to_csv("t.csv", index=False)
    table = golden.TABLE | {"file": "t.csv", "arm": "ad", "cumulative": True}
    assert golden.agree(golden.measured(config(environment=table)), golden.stored()["table"])
    log = pd.read_csv(golden.LOG["file"], comment="#")[["page", "signed_up"]]
    keys = dressed(log.set_axis(["arm", "paid"], axis=1), ["unit", "scores", "missing", "jsonl"])
    replay = {"type": "replay", **keys}
    assert golden.agree(golden.measured(config(environment=replay)), golden.stored()["replay"])


def test_frequencies_are_not_written_out_but_for_a_replay(monkeypatch):
    write("t.csv", "arm,paid,n\na,0,9e12\na,1,1e12\nb,0,8e12\nb,1,2e12\n")
    assert posterior("t.csv", **LOG, frequency="n")["mean"].tolist() == pytest.approx([0.1, 0.2])
    replay = {"type": "replay", "file": "t.csv", "frequency": "n", **LOG}
    assert f"{limits.REPLAY_EVENTS:,} events at most" in refusal(config(environment=replay))


def test_frequencies_and_units_serve_a_wide_table():
    write("t.csv", "a,b,n\n1,0,30\n0,0,50\n1,1,20\n")
    found = posterior("t.csv", wide=True, frequency="n")
    assert found.posterior.tolist() == ["Beta(51, 51)", "Beta(21, 81)"]
    write("t.csv", "user,a,b\nu,1,0\nu,1,0\nv,0,1\n")
    assert posterior("t.csv", wide=True, unit="user").posterior.tolist() == ["Beta(2, 2)"] * 2


def test_a_unit_in_two_arms_or_with_no_name_is_told_of():
    with pytest.warns(DataWarning, match="`user` has 1 value under more than one arm"):
        posterior(write("t.csv", "user,arm,paid\nu,a,1\nu,b,0\nv,b,1\n"), **LOG, unit="user")
    with pytest.warns(DataWarning, match=r"t\.csv:2: a row has no `user`"):
        found = posterior(write("t.csv", "user,arm,paid\n,a,1\n,a,0\nv,b,1\n"), **LOG, unit="user")
    assert found.trials.tolist() == [2, 1]


def test_a_unit_of_one_test_is_not_that_of_another():
    write("t.csv", "test,user,arm,paid\n1,u,a,1\n1,v,b,0\n2,u,a,0\n2,v,b,1\n")
    table = {"type": "table", "file": "t.csv", "group": "test", "unit": "user", **LOG}
    assert (
        "4 events on 4 arms in 2 tests"
        in job_of(config(environment=table)).scenario.bandit.table.account
    )


def test_a_blank_is_not_dropped_where_it_must_be_the_other_outcome():
    write("t.csv", "arm,paid\na,1\na,\nb,\nb,1\nb,\n")
    with pytest.raises(InputError, match=r"every reward is 1.*--scores \(blank\)=0"):
        posterior("t.csv", **LOG)
    found = posterior("t.csv", **LOG, scores="(blank)=0")
    assert found.posterior.tolist() == ["Beta(2, 2)", "Beta(2, 3)"]


def test_scores_may_recode_numbers_and_must_cover_the_words():
    write("t.csv", "arm,paid\na,2\na,1\nb,1\nb,1.0\n")
    assert posterior("t.csv", **LOG, scores={1: 0, 2: 1}).posterior[1] == "Beta(1, 3)"
    with pytest.raises(InputError, match="The words there are maybe;"):
        posterior(write("t.csv", "arm,paid\na,won\nb,maybe\nb,won\n"), **LOG, scores="won=1")


def test_a_missing_count_is_refused_unless_its_code_is_given():
    write("t.csv", "clicks,views\n1,9\nn/k,8\n3,7\n")
    with pytest.raises(InputError, match="list it in `missing`"):
        posterior("t.csv", **CLICKS)
    with pytest.warns(DataWarning, match=r"t\.csv:3: left out a row with a `missing` count"):
        assert posterior("t.csv", **CLICKS, missing="n/k").trials.tolist() == [9, 7]


def daily(days, seed, arms=2):
    rng = np.random.default_rng(seed)
    views = rng.poisson(200 * rng.lognormal(0, 0.2, days)[:, None], (days, arms)).ravel()
    ads = {"ad": [*"abcd"[:arms]] * days, "day": np.repeat(range(days), arms)}
    return pd.DataFrame(ads | {"clicks": rng.binomial(views, 0.05), "views": views})


def running(table):
    return table.assign(**table.groupby("ad")[["clicks", "views"]].cumsum())


@pytest.mark.parametrize("key", ["arm", "label"])
def test_running_totals_give_the_sum_of_the_days(key):
    days, keys = daily(6, 0), CLICKS | {key: "ad", "cumulative": True}
    expected = posterior(days, **CLICKS, arm="ad")
    pd.testing.assert_frame_equal(posterior(running(days), **keys), expected)
    with pytest.warns(DataWarning, match="each arm's first is its latest"):
        newest_first = posterior(running(days).sort_values("day", ascending=False), **keys)
    assert sorted(newest_first.posterior) == sorted(expected.posterior)
    with pytest.raises(InputError, match="is below this arm's row before"):
        posterior(days, **keys)


def test_running_totals_are_kept_apart_by_test():
    days = [daily(4, seed).assign(test=seed) for seed in range(3)]
    pd.concat(days).to_csv("days.csv"), pd.concat(map(running, days)).to_csv("running.csv")
    table = {"type": "table", "arm": "ad", "group": "test", **CLICKS}
    shaped = job_of(config(environment=table | {"file": "running.csv", "cumulative": True}))
    assert shaped.key == job_of(config(environment=table | {"file": "days.csv"})).key


def asked(data, **keys):
    """Give the options that a question names, beside the one that all do."""
    try:
        posterior(data, **keys, draws=100)
    except InputError as error:
        return set(re.findall(r"\(--([\w-]+)", str(error))) ^ {"as-is"}
    return set()


@pytest.mark.parametrize("days", [3, 5, 14])
def test_running_totals_draw_a_question_and_daily_counts_do_not(days):
    for seed in range(15):
        table = daily(days, seed)
        assert asked(running(table), **CLICKS, arm="ad") == {"cumulative"}
        assert asked(running(table)[::-1], **CLICKS, arm="ad") == {"cumulative"}
        assert not asked(table, **CLICKS, arm="ad")


@pytest.mark.parametrize("kind", ["binary", "ratings"])
@pytest.mark.parametrize("name", ["Freq", "how often"])
def test_frequencies_draw_a_question_and_a_log_with_other_numbers_does_not(kind, name):
    for seed, events in enumerate([12, 20, 60, 240]):
        log, rng = log_of(kind, seed=seed), np.random.default_rng(seed)
        table = log.value_counts().reset_index(name=name)
        assert asked(table.assign(share=table[name] / 240), **LOG) == {"frequency"}
        others = {"id": rng.permutation(999)[:events], "count": rng.poisson(3, events)}
        assert not asked(log[:events].assign(**others, age=rng.integers(18, 80, events)), **LOG)


@quiet
@pytest.mark.parametrize(
    ("rewards", "is_code"),
    [
        ([1, 2, 3, 4, 5, 99], True),
        ([0, 1, 9, 9], True),
        ([1, 2, 3, 4, 5, 8, 9], True),
        ([1, 2, 3, 4, 5, -1, -9], True),
        ([2.5, 3.1, 8.2, 4.4, 6.0, -999], True),
        ([0, 0, 29, 99, 99], False),
        ([0, 0, 0, 99, 99], False),
        ([12, 35, 61, 80, 93, 99, 99], False),
        ([1, 2, 3, 4, 5, 6, 7, 8, 9, 9], False),
    ],
)
def test_a_code_draws_a_question_and_a_price_does_not(rewards, is_code):
    log = pd.DataFrame({"arm": np.repeat(["a", "b"], len(rewards)), "paid": rewards * 2})
    assert asked(log, **LOG) == ({"missing"} if is_code else set())


def test_segments_in_order_of_size_are_no_running_totals():
    table = {"ad": [*"aaabbb"], "device": ["phone", "desk", "tablet"] * 2}
    table |= {"clicks": [50, 30, 2, 60, 35, 3], "views": [900, 400, 40, 910, 390, 45]}
    assert not asked(table, **CLICKS, arm="ad")


@quiet
def test_frequencies_weigh_the_spread_that_a_normal_prior_meets():
    keys, prior = dressed(log_of("amounts"), ["frequency"]), {"mean": 3, "sd": 1}
    found = Evidence.read(keys, None).family.noise
    assert found == pytest.approx(log_of("amounts").paid.std(ddof=0))
    shaped = posterior(keys.pop("file"), **keys, prior=prior)
    pd.testing.assert_frame_equal(shaped, posterior("plain.csv", **LOG, prior=prior))


@quiet
def test_rewards_may_show_one_currency():
    text = "arm,paid\na,$1.50\na,-$2.00\nb,5 $\nb,0\nb,$7.25\n"
    plain = posterior(write("t.csv", text.replace("$", "")), **LOG)
    pd.testing.assert_frame_equal(posterior(write("t.csv", text), **LOG), plain)
    with pytest.raises(InputError, match="is not a number"):
        posterior(write("t.csv", text.replace("$7", "\u00a37")), **LOG)


@pytest.mark.parametrize("first", ["1,2", "2,1", "0,1,2\n0,0,1\n1,2,0"])
def test_a_row_of_data_is_never_taken_for_the_header(first):
    text = f"{first}\n1,0\n0,1\n" if len(first) < 4 else f"1,1,0\n{first}\n"
    with pytest.raises(InputError, match="--no-header"):
        posterior(write("t.csv", text), arm="1", reward="2")


def test_columns_that_pandas_has_numbered_are_a_header():
    assert posterior(write("t.csv", "0,1\na,1\nb,0\n"), arm="0", reward="1").trials.sum() == 2


def test_a_wide_table_with_no_header():
    write("t.csv", "3;5\n4;1\n2;2\n")
    assert asked("t.csv", wide=True) == {"no-header"}
    assert posterior("t.csv", wide=True, header=False, draws=100).trials.tolist() == [3, 3]
    with pytest.raises(InputError, match="name columns by position, from 1 to 2"):
        posterior("t.csv", **LOG, header=False)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (CLICKS | {"frequency": "n"}, "frequency: goes with a log"),
        (CLICKS | {"cumulative": True}, "cumulative: needs `arm`"),
        (LOG | {"cumulative": True}, "cumulative: goes with counts"),
        (LOG | {"frequency": "n", "unit": "u"}, "has no one `unit`"),
        (LOG | {"unit": "ARM"}, "named twice"),
        (LOG | {"scores": "won:1"}, "expected pairs such as"),
        (LOG | {"scores": "won=1,Won=0"}, "given twice"),
        (LOG | {"scores": "won=1", "missing": "won"}, "has a score too"),
    ],
)
def test_options_that_do_not_go_together(keys, words):
    with pytest.raises(InputError, match=words):
        posterior("t.csv", **keys)


CAPTIONS = {"counts": ["unfunny", "somewhat_funny", "funny"]}
UPWORTHY = {"successes": "clicks", "trials": "impressions"}


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("caption_509_round2_roundrobin.csv", CAPTIONS | {"label": "caption"}),
        ("caption_540_random.csv", CAPTIONS | {"arm": "contest"}),
        ("caption_559_klucb.csv", CAPTIONS | {"arm": "rank"}),
        ("caption_559_random.csv", CAPTIONS | {"label": "caption"}),
        ("efron_morris_1975.tsv", {"successes": "Hits", "trials": "At-Bats", "label": "LastName"}),
        ("lahman_career_batting_2014.csv", {"successes": "H", "trials": "AB", "arm": "playerID"}),
        ("lahman_career_batting_2014.csv", {"successes": "H", "trials": "AB"}),
        ("rat_tumors.csv", {"successes": "y", "trials": "K"}),
        ("obd_random_men.csv", {"arm": "item_id", "reward": "click"}),
        ("obd_random_men.csv", {"arm": "position", "reward": "click"}),
        ("upworthy_exploratory_counts.csv", UPWORTHY | {"arm": "arm", "group": "test_id"}),
        ("upworthy_exploratory_counts.csv", UPWORTHY | {"arm": "test_id"}),
    ],
)
def test_public_data_draw_no_warning(name, keys):
    table = {"type": "table", "file": real_data(name), **keys}
    assert job_of(config(environment=table)).scenario.bandit.table.account.startswith("Read ")
