"""Agents that were saved in earlier formats. Format 1 kept every array under its path among the
parts. Format 2 lacks the results by arm, and one statistic of Exp3; both start from 0."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bandit_sim.agents.base import AgentSettings
from bandit_sim.agents.wrappers.rewards import Mirrored, Rounded
from bandit_sim.live import plugin_state, statistics
from bandit_sim.simulation.builder import Built

# By a statistic's name: the end of the path that it had.
_PATHS = {
    "pulls": "tally.pulls",
    "reward_totals": "tally.total",
    "squared_rewards": "scorer.squares",
    "window_arms": "window_arms",
    "window_rewards": "window_rewards",
    "rewards_awaited": "awaited",
    "arm_log_weights": "log_weights",
    "chances_when_pulled": "chance_when_pulled",
    "atoms": "in_use.atoms",
    "atom_arms": "owners",
    "atom_shortfalls": "shortfalls",
    "atom_repeats": "repeats",
    "index_depths": "computed_at",
    "shares": "shares",
    "quotas": "quotas",
}


def migrate(content: Mapping[str, Any], settings: AgentSettings, fresh: Built) -> dict[str, Any]:
    """`fresh` is a new agent with the same settings."""
    if content["format"] > 2:
        return dict(content)
    state = content["state"]
    if content["format"] == 1:
        state = _from_format_1(state, settings, fresh)
    if "arm_log_weights" in state:
        state = state | {"arm_weighted_pulls": [0] * fresh.problem.arms}
    return {**content, "state": state, "results": [0] * len(fresh.mask.flags)}


def _from_format_1(old: Mapping[str, Any], settings: AgentSettings, fresh: Built) -> dict[str, Any]:
    """Give the statistics of format 2."""
    new, arms = statistics.save(fresh), fresh.problem.arms
    first_pulls, pulls_owed = settings.first_pulls(fresh.problem), 0
    if fresh.subsample:
        new |= _round(old, "subsample")
        old = _within(old)
    if first_pulls:
        new |= _round(old, "initial_round")
        rounds, begun = divmod(old["rounds.dealt.pulls"], arms)
        owed = first_pulls - rounds - np.isin(range(arms), new["initial_round_order"][:begun])
        new["initial_pulls_owed"], pulls_owed = owed.tolist(), int(owed.sum())
        old = _within(old)
    part: Any = fresh.agent
    while hasattr(type(part), "_fields") and part is not statistics.users_object(fresh):
        old = _within(old) if isinstance(part, Rounded | Mirrored) else old
        part = part[0]
    new |= _posterior(old, fresh)
    if statistics.PLUGIN in new:
        return new | {statistics.PLUGIN: _within(old)}
    values = {path: np.asarray(plugin_state.decode(data)) for path, data in old.items()}

    def find(*ends: str) -> Any:
        paths = (path for path in values for end in ends if f".{path}".endswith(f".{end}"))
        return values[min(paths, key=len)]

    new |= {name: find(_PATHS[name]).tolist() for name in new if name in _PATHS}
    if "index_ceilings" in new:
        new["index_ceilings"] = find("ceilings").clip(max=2.0).tolist()
        new["rewards_seen"] = len(find("gains")) - 1 - int(find("ahead.depth"))
    elif "rewards_seen" in new:
        new["rewards_seen"] = int(find("state.seen", "seen.rewards"))
    if "last_leader" in new:
        new["last_leader"] = int(find("winners")[0])
    if "committed_arm" in new:
        new |= _round(old, "exploring_round")
        new["committed_arm"] = int(find("commitment.arm")) if find("commitment.made") else -1
    if "outcome_counts" in new:
        new["outcome_counts"] = np.diff(find("totals"), prepend=0).reshape(-1, 2).tolist()
    if "pulls_made" in new:
        new["pulls_made"] = int(find("progress.pulls")) - pulls_owed
        has_burnt_in = find("progress.pulls") == settings.as_data()["burn_in"]
        new["shares_hold"] = bool(find("progress.is_current") and not has_burnt_in)
    return new


def _within(old: Mapping[str, Any]) -> dict[str, Any]:
    """Go down through one wrapper."""
    return {path.removeprefix("agent."): old[path] for path in old if path.startswith("agent.")}


def _round(old: Mapping[str, Any], name: str) -> dict[str, Any]:
    order = plugin_state.decode(old["rounds.order"]).tolist()
    pulled = old["rounds.dealt.pulls"] % len(order) or len(order)
    return {f"{name}_order": order, f"{name}_pulled": pulled}


def _posterior(old: Mapping[str, Any], fresh: Built) -> dict[str, Any]:
    model, shape = fresh.problem.model, fresh.posterior.watches()["posterior"].shape
    for path in (path for path in old if path.endswith("posterior.state")):
        if np.shape(state := plugin_state.decode(old[path])) == shape:
            named = model.statistics(model.mirror(state))
            return {name: view.clip(-1e300).tolist() for name, view in named.items()}
    if "posterior" in fresh.watches and statistics.users_object(fresh) is None:
        raise ValueError("its posterior is missing")
    return {}
