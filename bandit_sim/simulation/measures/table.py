"""Every measure of a run. An entry here is stored, gets its columns in `runs.csv`, `summary.csv`
and the tables for reading, is described in the manual, and can be named wherever a column can."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bandit_sim.agents.stopping.settings import EQUIVALENT, FUTILE
from bandit_sim.base.arrays import Floats
from bandit_sim.simulation.measures import of_runs
from bandit_sim.simulation.measures import statistics as stat
from bandit_sim.simulation.measures.blocks import Block, is_exact
from bandit_sim.simulation.measures.of_runs import has_winner, outcome, stopped
from bandit_sim.simulation.measures.record import Record
from bandit_sim.simulation.measures.statistics import Sample, Shown, Statistic

CREDIBLE_MASS = 0.9
_WATCHES_IN_WORDS = {
    "gaps": "an environment with known means",
    "posterior": "an agent with a posterior",
    "stop": "a `stop` rule",
    "backlog": "a `delay`",
    "finds": "arms that come and go",
    "test": "a grouped table",
    "log_surprise": "a replay",
}


class Measure(NamedTuple):
    name: str
    meaning: str
    by_run: Callable[[Record], NDArray[Any]]
    # The watches that it reads, beyond those that every run has. A job that lacks one lacks the
    # measure. The summary has its columns whenever some job has the first.
    needs: tuple[str, ...]
    columns: tuple[Statistic, ...]
    best: Literal["lowest", "highest"] | None = None
    bounds: tuple[float, float] | None = None  # if its values have any that need no scenario
    in_rewards: bool = False  # if so, `best` is reversed where the lowest reward is best
    is_total: bool = False  # whether a run of several tasks has their sum, and not their mean
    can_be_exact: bool = True
    is_in_runs: bool = True  # whether runs.csv has it, beside the summary

    def sample(self, block: Block) -> Sample:
        values = block[f"run.{self.name}"].astype(float)
        if not is_exact(block):
            return Sample(values)
        columns = {
            name.removeprefix("exact."): float(block[name]) for name in block if "exact." in name
        }
        return Sample(values, exact=columns)

    @property
    def needs_in_words(self) -> str:
        words = " and ".join(_WATCHES_IN_WORDS[watch] for watch in self.needs)
        return words if self.can_be_exact else f"{words}, in " * bool(words) + "a simulation"


def _at_highest(merit: NDArray[Any], values: NDArray[Any]) -> Floats:
    """Give the value of each run's arm of highest merit, averaged over any that tie."""
    most = merit.max(axis=1, keepdims=True)
    highest = merit >= most - 1e-14 * np.abs(most)  # equal means may be rounded differently
    return (values * highest).sum(axis=1) / highest.sum(axis=1)


def _stuck(record: Record) -> Floats:
    if record.has("list"):
        return of_runs.is_stuck_on_lists(record).astype(float)
    late = np.minimum(record["pulls"] - record["early_pulls"], record.pulls)
    return _at_highest(np.where(record.is_there, late, -1), record["gaps"] > 0)


def _of_the_recommended(record: Record, value: Callable[[Floats], NDArray[Any]]) -> Floats:
    """Give some function of the recommended arm's gap, by run."""
    if record.has("list"):
        return value(of_runs.gap_of_recommended_list(record)).astype(float)
    found = _at_highest(record.standing, value(record["gaps"]))
    if not record.has("stop"):
        return found
    return np.where(of_runs.keeps_an_arm(record), value(_gap_at_stop(record)), found)


def _gap_at_stop(record: Record) -> Floats:
    return of_runs.of_kept_arm(record, record["stop_gaps"])


def _bias(record: Record) -> Floats:
    counts = record.has_mean & record.is_there
    errors = np.where(counts, record.beliefs.mean() - record["means"], 0.0)
    arms = np.where(counts.any(axis=1), counts.sum(axis=1), np.nan)
    return record.if_learnt(errors.sum(axis=1) / arms)


def _coverage(record: Record) -> Floats:
    is_covered = np.abs(record.beliefs.cdf(record["means"]) - 0.5) <= CREDIBLE_MASS / 2
    return record.if_learnt(is_covered.mean(axis=1, where=record.is_there))


MEASURES = (
    Measure(
        name="regret",
        meaning="Cumulative pseudo-regret: the sum of the true gaps of the arms pulled, or with "
        "`slots` of the lists",
        by_run=lambda record: record.total("regret"),
        needs=("gaps",),
        columns=(
            stat.mean_and_error("regret", Shown("summary", "regret ± SE", "with_error")),
            stat.sd("regret_sd"),
            stat.quantile("regret_q05", 0.05, Shown("risks", "regret q05")),
            stat.quantile("regret_q25", 0.25),
            stat.quantile("regret_median", 0.5, Shown("summary", "median")).called("median regret"),
            stat.quantile("regret_q75", 0.75),
            stat.quantile("regret_q95", 0.95, Shown("risks", "regret q95")).called(
                "95th percentile of regret"
            ),
            stat.worst("regret_worst5", Shown("summary", "worst 5%")).called(
                "regret in the worst 5% of runs"
            ),
        ),
        best="lowest",
        is_total=True,
    ),
    Measure(
        name="reward",
        meaning="The sum of the rewards",
        by_run=lambda record: record.total("reward"),
        needs=(),
        columns=(stat.mean_and_error("reward"),),
        best="highest",
        is_total=True,
        in_rewards=True,
    ),
    Measure(
        name="best_arm_rate",
        meaning="The share of pulls that went to a best arm, or of steps that had a best list",
        by_run=lambda record: record.total("best_pulls") / record.horizon,
        needs=("gaps",),
        columns=(stat.mean("best_arm_rate", Shown("summary", "best arm", "percent")),),
        best="highest",
    ),
    Measure(
        name="stuck",
        meaning="1 if the arm most pulled in the last tenth of the run is not a best one; with "
        "`slots`, if most of those steps had a worse list",
        by_run=_stuck,
        needs=("gaps",),
        columns=(stat.mean("stuck_rate", Shown("summary", "stuck", "percent")),),
        best="lowest",
        can_be_exact=False,
    ),
    Measure(
        name="simple_regret",
        meaning="The gap of the arm recommended: the one that a test keeps, or else the "
        "agent's own choice, such as the arm that it committed to, or else that of highest mean in "
        "a posterior that it updated, or else the most pulled. An arm that was dropped, or left "
        "out of a subsample, is never recommended. With `slots`, it is of the list of the highest "
        "such arms",
        by_run=lambda record: _of_the_recommended(record, lambda gap: gap),
        needs=("gaps",),
        columns=(
            stat.mean_and_error(
                "simple_regret", Shown("risks", "simple regret ± SE", "with_error")
            ),
        ),
        best="lowest",
    ),
    Measure(
        name="right_choice",
        meaning="1 if the arm recommended is a best one",
        by_run=lambda record: _of_the_recommended(record, lambda gap: gap == 0),
        needs=("gaps",),
        columns=(
            stat.mean("right_choice_rate", Shown("risks", "right choice", "percent")),
            stat.share(
                "wrong_choice_rate",
                "The share of runs that recommend a worse arm",
                lambda right: 1 - right,
            )._replace(best="lowest"),
        ),
        best="highest",
        is_in_runs=False,
    ),
    Measure(
        name="bias",
        can_be_exact=False,
        meaning="The final posterior mean less the true mean, averaged over the arms that have one",
        by_run=_bias,
        needs=("gaps", "posterior"),
        columns=(stat.mean_and_error("bias", Shown("risks", "bias ± SE", "with_error")),),
    ),
    Measure(
        name="coverage",
        can_be_exact=False,
        meaning="The share of arms whose final central 90% interval holds the true mean",
        by_run=_coverage,
        needs=("gaps", "posterior"),
        columns=(
            stat.mean_and_error("coverage", Shown("risks", "90% coverage", "percent")).called(
                "coverage of 90% intervals"
            ),
        ),
    ),
    Measure(
        name="stop_step",
        meaning="With a stopping rule: when it decided, if it did",
        by_run=lambda record: np.where(stopped(record), outcome(record, "step"), np.nan),
        needs=("stop",),
        columns=(
            stat.mean_and_error("stop_step"),
            stat.reached_by("stop_step_median", 0.5, Shown("stopping", "half stop by", "steps")),
            stat.reached_by("stop_step_q95", 0.95, Shown("stopping", "95% by", "steps")),
            stat.share("stop_rate", "The share of runs that stop", np.isfinite)._replace(
                best="highest"
            ),
            stat.share(
                "never_stopped_rate",
                "The share that do not",
                np.isnan,
                Shown("stopping", "never stops", "percent"),
            ),
        ),
        best="lowest",
    ),
    Measure(
        name="wrong",
        meaning="1 if the rule declared a winner that was not then a best arm",
        by_run=lambda record: has_winner(record) & (_gap_at_stop(record) > 0),
        needs=("stop", "gaps"),
        columns=(stat.mean("wrong_rate", Shown("stopping", "wrong arm", "percent")),),
        best="lowest",
    ),
    Measure(
        name="true_winner",
        meaning="1 if it declared a best arm the winner, and the arms were not all equal; or under "
        "`superior`, an arm that did beat the control by the margin",
        by_run=of_runs.has_true_winner,
        needs=("stop", "gaps"),
        columns=stat.rate("power", Shown("design", "power", "rate")),
        best="highest",
    ),
    Measure(
        name="false_winner",
        meaning="1 if it declared any other winner",
        by_run=lambda record: has_winner(record) & ~of_runs.has_true_winner(record),
        needs=("stop", "gaps"),
        columns=stat.rate("false_winner_rate", Shown("design", "false winners", "rate")),
        best="lowest",
    ),
    Measure(
        name="winner",
        meaning="1 if it declared a winner, true or false",
        by_run=has_winner,
        needs=("stop",),
        columns=(stat.mean("winner_rate"),),
        is_in_runs=False,
    ),
    Measure(
        name="equivalent",
        meaning="1 if it stopped for equivalence",
        by_run=lambda record: outcome(record, "decision") == EQUIVALENT,
        needs=("stop",),
        columns=stat.rate("equivalence_rate", Shown("design", "equivalent", "rate")),
    ),
    Measure(
        name="futile",
        meaning="1 if it stopped with only the control left",
        by_run=lambda record: outcome(record, "decision") == FUTILE,
        needs=("stop",),
        columns=stat.rate("futility_rate", Shown("design", "futile", "rate")),
    ),
    Measure(
        name="sample_size",
        meaning="The pulls up to the stop, or else up to the last look",
        by_run=of_runs.sample_size,
        needs=("stop",),
        columns=(
            stat.mean_and_error("sample_size", Shown("design", "mean size ± SE", "with_error")),
            stat.interval_end("sample_size_low", -1),
            stat.interval_end("sample_size_high", 1),
            stat.sd("sample_size_sd"),
        ),
        best="lowest",
    ),
    Measure(
        name="sample_reward",
        meaning="What those pulls paid",
        by_run=lambda record: record["stop_rewards"].sum(axis=1),
        needs=("stop",),
        columns=(stat.mean_and_error("sample_reward"),),
        best="highest",
        in_rewards=True,
    ),
    Measure(
        name="winner_bias",
        can_be_exact=False,
        meaning="A declared winner's posterior mean, less its true mean",
        by_run=of_runs.winner_bias,
        needs=("stop", "gaps"),
        columns=(
            stat.mean_and_error(
                "winner_bias", Shown("stopping", "winner's bias ± SE", "with_error")
            ),
        ),
    ),
    Measure(
        name="pending",
        meaning="The rewards that were still on their way at the end, or at the stop. Where only "
        "successes are reported, it counts those",
        by_run=lambda record: record["backlog"]["pending"][:, 0],
        needs=("backlog",),
        columns=(stat.mean("pending_mean", Shown("delays", "still pending")),),
    ),
    Measure(
        name="expired",
        meaning="Likewise, those whose delay was longer than the `deadline`",
        by_run=lambda record: record["backlog"]["expired"][:, 0],
        needs=("backlog",),
        columns=(stat.mean("expired_mean", Shown("delays", "past the deadline")),),
    ),
    Measure(
        name="good_newcomers",
        meaning="How many arms came after the start, and were best when they came",
        by_run=of_runs.good_newcomers,
        needs=("finds",),
        columns=(stat.mean("good_newcomers_mean", Shown("newcomers", "good newcomers")),),
    ),
    Measure(
        name="newcomer_wait",
        meaning="The mean steps that it took to find one, among those that were found. One is "
        f"found once it has had {of_runs.FOUND_PULLS} pulls within {of_runs.FOUND_WITHIN} "
        "steps, and is still best",
        by_run=of_runs.newcomer_wait,
        needs=("finds",),
        columns=(
            stat.mean_and_error(
                "newcomer_wait", Shown("newcomers", "steps to find one ± SE", "with_error")
            ),
        ),
        best="lowest",
    ),
    Measure(
        name="never_found",
        meaning="The share not found before they left, a better arm came or the run ended",
        by_run=of_runs.never_found,
        needs=("finds",),
        columns=(stat.mean("never_found_rate", Shown("newcomers", "never found", "percent")),),
        best="lowest",
    ),
    Measure(
        name="test",
        meaning="With a grouped table and one task: which test was played, counting those in use "
        "from 0",
        by_run=lambda record: record["test"]["group"][:, 0],
        needs=("test",),
        columns=(),
    ),
    Measure(
        name="events_used",
        meaning="In a replay: the steps played",
        by_run=lambda record: record.total("steps"),
        needs=("log_surprise",),
        columns=(stat.mean("events_used", Shown("replay", "events used", "steps")),),
    ),
    Measure(
        name="reward_rate",
        meaning="In a replay: the reward per step",
        by_run=lambda record: record.total("reward") / np.maximum(record.total("steps"), 1),
        needs=("log_surprise",),
        columns=(
            stat.mean("reward_rate", Shown("replay", "reward per step", "precise")),
            stat.interval_end("reward_rate_low", -1, Shown("replay", "low", "precise")),
            stat.interval_end("reward_rate_high", 1, Shown("replay", "high", "precise")),
        ),
        best="highest",
        in_rewards=True,
    ),
)


def measure_named(name: str) -> Measure:
    return next(measure for measure in MEASURES if measure.name == name)
