"""`posterior` does not choose an arm on its prior alone. All the tables here are made up."""

import numpy as np
import pandas as pd
import pytest

from bandit_sim import DataWarning, posterior
from tests.helpers import probability_of_best, write

OPTIONS = "--successes=s", "--trials=n", "--label=arm"


@pytest.fixture
def closing(cli):
    """Gives all that follows the table of beliefs."""

    def closing(*rows, options=()):
        file = write("t.csv", "arm,s,n\n" + "".join(f"{row}\n" for row in rows))
        return " ".join(
            cli("posterior", file, *OPTIONS, *options).out.splitlines()[4 + len(rows) :]
        )

    return closing


@pytest.mark.parametrize("thin", ["0,0", "0,10", "1,1", "1,10", "3,30"])
@pytest.mark.parametrize(("best", "leader"), [("highest", "shorter"), ("lowest", "current")])
def test_an_arm_with_next_to_no_data_is_set_aside(closing, thin, best, leader):
    words = closing(
        "current,130,5200", "shorter,171,5150", f"draft,{thin}", options=["--best", best]
    )
    probability = probability_of_best([[131, 5071], [172, 4980]])[1]
    assert f"enough data, choose {leader}: it is best with probability {probability:.3f}" in words
    assert "is not strong" in words
    assert "Too few data to judge: draft." in words


def test_the_table_stays_uniform_and_marks_the_same_choice():
    table = {"s": [130, 171, 0], "n": [5200, 5150, 0]}
    with pytest.warns(DataWarning, match="Too few data to judge: arm 2"):
        found = posterior(table, successes="s", trials="n")
    stated = posterior(table, successes="s", trials="n", prior="uniform")
    assert found.drop(columns="chosen").equals(stated.drop(columns="chosen"))
    assert (found.chosen.tolist(), stated.chosen.tolist()) == ([0, 1, 0], [0, 0, 1])


@pytest.mark.parametrize(
    "rows",
    [
        ("a,150,5000", "b,30,30"),
        ("a,0,5", "b,5,5"),
        ("a,0,400", "b,150,5000"),
        ("a,0,8", "b,900,1000"),
    ],
)
def test_a_small_arm_that_tells_much_is_judged(closing, rows):
    assert closing(*rows).startswith(
        "The evidence on which arm is best is strong. To stop now, choose b"
    )


@pytest.mark.parametrize(
    "rows",
    [("a,0,300", "b,0,1000"), ("a,0,250", "b,2,1000"), ("a,0,0", "b,0,0"), ("a,0,0", "b,9,300")],
)
def test_no_arm_is_named_where_only_the_prior_would_decide(closing, rows):
    words = closing(*rows)
    assert words.startswith("No arm stands out.")
    assert "choose" not in words


def test_a_stated_prior_may_decide_but_that_is_no_strong_evidence(closing):
    words = closing("a,130,5200", "b,0,0", options=["--prior=uniform"])
    assert "is not strong. To stop now, choose b" in words
    assert "The prior alone decides: b has no data." in words


def test_no_lift_is_called_strong_for_want_of_data(closing):
    rows = "current,130,5200", "shorter,140,5150", "draft,0,0"
    assert "that shorter beats current is not strong" in closing(
        *rows, options=["--control=current"]
    )
    assert "too few data to compare any arm with draft" in closing(
        *rows, options=["--control=draft"]
    )


@pytest.mark.parametrize("rewards", [[1, 1, 1, 1, 2, 3], [0.3, 1.9, 2.2, 4.7, 0.8, 1.1]])
@pytest.mark.filterwarnings("ignore:.*too few to know its sd")
def test_so_it_is_for_ratings_and_amounts(rewards):
    paid = np.concatenate([np.repeat(rewards, 50), np.repeat(rewards[1:], 60), [max(rewards)]])
    log = pd.DataFrame({"arm": np.repeat([*"abc"], [300, 300, 1]), "paid": paid})
    with pytest.warns(DataWarning, match="Too few data to judge: c"):
        found = posterior(log, arm="arm", reward="paid", draws=1000)
    assert found.label[found.chosen].tolist() == ["b"]


def test_a_few_orders_are_no_strong_evidence(cli):
    rows = "a,0\n" * 99 + "a,1.7\n" + "b,0\n" * 94 + "".join(f"b,{n}.5\n" for n in range(30, 36))
    printed = cli(
        "posterior", write("t.csv", "v,r\n" + rows), "--arm=v", "--reward=r", "--control=a"
    )
    assert "probability 0.99" in printed.out
    assert "is strong" not in printed.out
