"""The top level of a config."""

import warnings
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from bandit_sim.agents.feedback.settings import Feedback
from bandit_sim.agents.stopping.settings import Stop
from bandit_sim.base import limits
from bandit_sim.base.abilities import refuse_clashes
from bandit_sim.base.document import keyword
from bandit_sim.base.errors import DataWarning
from bandit_sim.base.settings import (
    Choice,
    Count,
    Fraction,
    OneOrMore,
    Seed,
    Settings,
    Text,
    mistake,
    under,
)
from bandit_sim.environments.base import Bandit
from bandit_sim.environments.roster import Roster
from bandit_sim.simulation.exact.size import check_horizon
from bandit_sim.simulation.job import Scenario
from bandit_sim.studies.config.figures import FigureSettings, Units
from bandit_sim.studies.config.paths import get, put
from bandit_sim.studies.plugins.measures import known_measures, users_measures


class StudySettings(Settings):
    """The top level of a config."""

    title: Text | None = None
    """The heading of the report. By default the config's file name."""
    horizon: Count
    """Steps in a run."""
    tasks: Annotated[Count, Field(le=limits.TASKS)] | None = None
    """Make a run this many tasks of `horizon` steps, each with fresh arms. Agents start each
    afresh, but for a prior with `shared: tasks`. Regret and reward are summed over them."""
    runs: Annotated[Count, Field(le=limits.RUNS)]
    """Independent repetitions. `method: exact` needs none."""
    method: Choice[Literal["simulation", "exact"]] | None = None
    """`exact` gives the tables with no Monte Carlo error, for small Bernoulli problems."""
    measure: Choice[Text] | None = None
    """What agents are judged by: a mean over runs in `summary.csv`, such as `right_choice_rate`.
    By default `regret_mean`, or in a replay `reward_rate`."""
    until: Choice[Literal["settled"]] | None = None
    """Stop adding runs once the verdict is clear. `runs` is then the most."""
    seed: Seed = 0
    """Decides every random number."""
    environment: Any
    """The arms, and how they pay."""
    agents: Annotated[list[Any], Field(min_length=1)]
    """A list of agents, each with a `type`."""
    feedback: Feedback = Feedback()
    """Delayed or batched rewards."""
    stop: Stop | None = None
    """A stopping rule."""
    sweep: Any = None
    """Keys, each with values to try: a list, a mapping that names them, or a range."""
    baseline: Text | None = None
    """The agent that others are compared with, by default the first; or one of its swept
    settings, as the tables name it, such as `thompson (reshape=2)`."""
    confidence: Annotated[Fraction, Field(ge=0.5)] = 0.95
    """Of the comparisons and the verdict, all taken together."""
    checkpoints: Annotated[OneOrMore[Count], Field(max_length=10_000)] = Field([])
    """Steps at which to keep the curves, besides the usual ones."""
    units: Units | None = None
    """What rewards and steps are called, as in `{reward: clicks, step: visitors}`."""
    figures: FigureSettings | None = None
    """How the plots look."""
    tune: Any = None
    """What `bandit-sim tune` searches."""
    paper: Any = None
    """A citation and published values, for `bandit-sim reproduce`."""

    @model_validator(mode="before")
    @classmethod
    def _one_run_if_exact(cls, data: Any) -> Any:
        if keyword(get(data, ("method",))) != "exact":
            return data
        return put(put(data, ("runs",), 1), ("seed",), 0)

    def check(self) -> None:
        if self.measure:
            with under("measure"):
                known_measures().criterion_named(self.measure)
        first_news = self.feedback.first_delivery
        own_rules = any(get(agent, ("stop",)) for agent in self.agents if isinstance(agent, dict))
        is_read = (self.stop or own_rules) and first_news == self.horizon  # by the last look
        is_read = is_read or bool(self.stop and self.stop.final_look)
        if first_news >= self.horizon > 1 and not is_read:
            warnings.warn(
                f"feedback: no reward is known before step {first_news + 1:,}, which is past the "
                "horizon, so agents never learn; lower `delay` or `batch`",
                DataWarning,
                stacklevel=1,
            )

    def scenario(self, bandit: Bandit, steps: Sequence[int] = ()) -> Scenario:
        checkpoints = *self.checkpoints, *steps
        tasks = self.tasks or 1
        if self.stop:
            with under("stop"):
                self.stop.check_against(
                    self.horizon, bandit.arms, bandit.labels, self.feedback.batch
                )
        with under("feedback"):
            self.feedback.check_arms(bandit.arms)
        roster = bandit.environment
        if isinstance(roster, Roster) and (step := roster.first_empty_step()) <= self.horizon:
            problem = f"no arm is there at step {step:,}; let one arrive sooner, or leave later"
            raise mistake(problem, "environment")
        scenario = Scenario(
            bandit,
            self.horizon,
            self.seed,
            self.feedback,
            self.stop,
            checkpoints,
            tasks,
            self.method == "exact",
            self.measure,
            users_measures(),
        )
        if not bandit.tells_gaps and not scenario.objective.per_step:
            raise mistake("a log's own noise is known only for `reward_rate`; use that", "measure")
        refuse_clashes(
            [*scenario.features, *bandit.worth.features], ["method", "tasks", "feedback"]
        )
        if self.method == "exact":
            with under("method"):
                check_horizon(bandit.arms, self.horizon)
        return scenario
