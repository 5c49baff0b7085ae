"""One run, step by step.

Where a fast path made no draws, some are imputed. Every arm is drawn again and again, until the
draws give the choice that was made. So they have exactly the distribution that the direct sampler's
draws have, given that choice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bandit_sim.base.abilities import Ability
from bandit_sim.base.arrays import Flags, Floats, Ints
from bandit_sim.posteriors.models import Model
from bandit_sim.simulation.measures.of_runs import keeps_an_arm, outcome
from bandit_sim.simulation.measures.record import Record

_EFFORT = (
    30_000_000  # parameters drawn from, in all; a choice that is still unexplained then gets NaN
)
_AT_ONCE = 100_000


def imputed_draws(model: Model, states: Floats, chosen: Ints, is_open: Flags) -> Floats:
    """`states` and `is_open` are by row and arm, and `chosen` is by row and slot."""
    rng, found = np.random.default_rng(0), np.full(states.shape[:2], np.nan)
    left, effort = np.arange(len(states)), 0
    while len(left) and effort < _EFFORT:
        rows = np.repeat(left, max(min(_AT_ONCE, 4 * effort) // (len(left) * states[0].size), 1))
        draws = model.draw_means(states[rows], rng) * (model.worth.prices or 1)
        merits = np.where(is_open[rows], model.worth.sign * draws, -np.inf)
        highest = np.sort(merits)[:, ::-1][:, : chosen.shape[1]]
        fits = (np.take_along_axis(merits, chosen[rows], 1) == highest).all(axis=1)
        found[rows[fits]] = np.where(is_open[rows[fits]], draws[fits], np.nan)
        left, effort = np.setdiff1d(left, rows[fits]), effort + len(rows) * states[0].size
    return found


@dataclass(frozen=True)
class Trace:
    record: Record
    start: Floats  # the state of the posterior
    labels: Sequence[str]
    compares: str  # the point of each posterior that a choice goes by, if there is one
    first_steps: int  # how many went to initial pulls, or may have
    hold: int  # how many steps one choice stands for
    in_play: Flags  # by arm

    @cached_property
    def _rows(self) -> slice:
        """A replay may end early."""
        return slice(np.count_nonzero(np.diff(self.record["curves"]["steps"][0], prepend=0)))

    def history(self, watch: str) -> Any:
        return self.record.history[watch][self._rows]

    @property
    def steps(self) -> Ints:
        return self.record["curves"]["steps"][0, self._rows]

    @property
    def is_thinned(self) -> bool:
        return len(self.steps) < self.steps.max(initial=0)

    @property
    def arms(self) -> Ints:
        return self.history("status")["last_arm"][:, 0]

    @cached_property
    def pulls(self) -> tuple[Ints, Floats]:
        """By row and slot: the arm, and its reward, which is NaN if it was not pulled."""
        if self.record.has("list"):
            return self.history("list"), self.history("list_rewards")
        return self.arms[:, None], self._since_last_row("reward")[:, None]

    def name(self, arm: int) -> str:
        return self.labels[arm] if self.labels else f"arm {arm}"

    def state_before(self, row: int) -> Floats:
        """Give the posterior's state before a row, in the user's terms."""
        model = self.record.model
        state = self.history("posterior")[row - 1] if row else self.start
        if row and self.record.has("identities"):
            before, now = self.history("identities")[row - 1 : row + 1]
            fresh = model.unpulled(state, len(state))
            state = np.where(((now != before) & (now > 0))[:, None], fresh, state)
        return model.believed(state)

    def is_there(self, row: int, arm: int) -> bool:
        return not self.record.has("identities") or self.history("identities")[row, arm] > 0

    def _since_last_row(self, total: str) -> Floats:
        totals = self.record["curves"][total][0, self._rows]
        size = np.nan_to_num(np.abs(totals)).max(initial=1e-90)
        return np.diff(totals, prepend=0).round(13 - int(np.log10(size))) + 0.0

    @cached_property
    def table(self) -> pd.DataFrame:
        record, model = self.record, self.record.model
        columns: dict[str, Any] = {"step": self.steps, "arm": self.arms}
        if self.labels:
            columns["label"] = np.array(self.labels, object)[self.arms]
        columns["reward"] = self._since_last_row("reward")
        if record.has("gaps"):
            columns["regret"] = self._since_last_row("regret")
            columns["cumulative_regret"] = record["curves"]["regret"][0, self._rows]
        if record.has("list"):
            columns |= self._by_slot()
        elif record.has("delays"):
            columns["delay"] = self.history("delays")[:, 0]
        if record.has("backlog"):
            columns["pending"] = self.history("backlog")["pending"][:, 0]
        by_arm = {"true_mean": self.history("means")}
        if record.has("identities"):
            by_arm["identity"] = self.history("identities")
        if record.has("posterior"):
            state = model.believed(self.history("posterior"))
            by_arm |= {"posterior_mean": model.marginals(state).mean(), **model.traced(state)}
        if self.are_draws_imputed:
            columns["imputed"] = self.is_own_choice
        compared = {"draw": self.draws, "score": self._shown("scores")}
        by_arm |= {name: values for name, values in compared.items() if values is not None}
        parts = (pd.DataFrame(values).add_prefix(f"{name}_") for name, values in by_arm.items())
        return pd.concat([pd.DataFrame(columns), *parts], axis=1)

    def _by_slot(self) -> dict[str, Any]:
        arms, rewards = self.pulls
        found = {"arm": arms, "reward": rewards}
        if self.record.has("delays"):
            found["delay"] = np.where(np.isnan(rewards), np.nan, self.history("delays"))
        return {
            f"{name}_in_slot_{slot}": column
            for name, values in found.items()
            for slot, column in enumerate(values.T)
        }

    def _shown(self, watch: str) -> Floats | None:
        """Give the draws or scores that the agent left, by row and arm, if it left any."""
        if self.is_thinned or not self.record.has(watch) or np.isnan(self.history(watch)).all():
            return None
        if not self.record.has("renumbered"):
            return self.history(watch)
        whole = np.full(self.history("means").shape, np.nan)
        whole[:, self.record["renumbered"][0]] = self.history(watch)
        return whole

    @property
    def are_draws_imputed(self) -> bool:
        has_choices = self.compares == "draw" and self.is_own_choice.any()
        return bool(has_choices) and self._shown("draws") is None

    @cached_property
    def draws(self) -> Floats | None:
        """By row and arm: the worth that was drawn, or NaN."""
        model = self.record.model
        if not self.are_draws_imputed:
            scores = self._shown("draws")
            return None if scores is None else model.worth_of_score(np.clip(scores, None, 1e300))
        rows, draws = self.is_own_choice, np.full(self.history("means").shape, np.nan)
        states = model.mirror(np.concatenate([self.start[None], self.history("posterior")[:-1]]))
        is_open = np.broadcast_to(self.in_play, draws.shape)
        if self.record.has("dropped_at"):
            dropped_at = self.record["dropped_at"][0]
            is_open = is_open & ((dropped_at == 0) | (self.steps[:, None] <= dropped_at))
        draws[rows] = imputed_draws(model, states[rows], self.pulls[0][rows], is_open[rows])
        return draws

    @cached_property
    def is_own_choice(self) -> Flags:
        """By row: whether the agent was asked, and no wrapper pulled for it."""
        is_asked = (self.steps > self.first_steps) & (not self.is_thinned)
        is_asked &= ((self.steps - 1) % self.hold == 0) | (self.steps == self.first_steps + 1)
        if self.record.has("stop") and keeps_an_arm(self.record)[0]:
            is_asked &= self.steps <= outcome(self.record, "step")[0]
        return is_asked

    def acted_on(self, row: int) -> tuple[str, Floats] | None:
        """What the agent compared at this step, by arm, if that was a point of each posterior."""
        model, state = self.record.model, self.state_before(row)
        if not model.worth.is_mean:
            return None
        if self.draws is not None and np.isfinite(self.draws[row]).any():
            return "draw, given its choice" if self.are_draws_imputed else "draw", self.draws[row]
        if not self.is_own_choice[row]:
            return None
        if self.compares == "mode" and model.can(Ability.CONJUGATE):
            return "mode", model.family.modes(state)
        return ("mean", model.marginals(state).mean()) if self.compares == "mean" else None
