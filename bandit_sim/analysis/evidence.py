"""What a table of counts, or a log of events, says about each arm."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from bandit_sim import limits
from bandit_sim.arrays import Floats
from bandit_sim.environments.categorical import check_values
from bandit_sim.errors import InputError
from bandit_sim.inputs.settings import Text, mistake
from bandit_sim.inputs.sources import CountSource, LogSource
from bandit_sim.posteriors.models import BINARY, Family, Model, Rewards
from bandit_sim.posteriors.priors import parameters


class Evidence(NamedTuple):
    labels: list[str]
    family: Family
    sums: Floats  # by arm: the count of each of the family's values, or a Normal's count and total

    @classmethod
    def read(cls, settings: Mapping[str, Any]) -> "Evidence":
        given = {key: value for key, value in settings.items() if value is not None}
        is_log, is_counts = {"arm", "reward"} & given.keys(), _COUNT_KEYS & given.keys()
        if bool(is_log) == bool(is_counts):
            raise mistake(
                "name the columns in one of three ways: `successes` and `trials`, `counts`, "
                "or for a log `arm` and `reward`"
            )
        return _of_log(LogSource.model_validate(given)) if is_log else _of_counts(given)

    @property
    def trials(self) -> Floats:
        return self.sums[:, 0] if self.family.name == "normal" else self.sums.sum(axis=1)

    def update(self, prior: Any) -> Model:
        """The model that starts from this prior's posterior, with a row an arm."""
        rows = parameters(prior, self.family, len(self.labels))
        if self.family.name != "normal":
            return Model.create(self.family, rows + self.sums)
        model = Model.create(self.family, rows)
        return Model(self.family, model.grid, model.prior + self.sums)


_COUNT_KEYS = {"successes", "trials", "counts", "label"}


class _LabelledCounts(CountSource):
    label: Text | None = None


def _of_counts(settings: dict[str, Any]) -> Evidence:
    if isinstance(columns := settings.get("counts"), list):
        if len(set(map(str, columns))) < len(columns):
            raise mistake("the same column is named twice; name different ones", "counts")
        settings["counts"] = {column: place + 1 for place, column in enumerate(columns)}
    source, rewards = _LabelledCounts.model_validate(settings), BINARY
    if source.counts:
        check_values(list(source.counts.values()), "counts")
        rewards = Rewards.among(source.counts.values(), source.counts)
    counts, table = source.read_counts(source.label)
    if len(counts) > limits.ARMS:
        raise InputError(f"{source.file}: the limit is {limits.ARMS:,} arms; filter with `where`")
    numbered = [f"arm {arm}" for arm in range(len(counts))]
    labels = table.texts(source.label).tolist() if source.label else numbered
    return Evidence(labels, rewards.family, counts)


def _of_log(source: LogSource) -> Evidence:
    arm, labels, reward, _ = source.read_events()
    family = Rewards.of_sample(reward).family
    if family.name == "normal":
        sums = [np.bincount(arm), np.bincount(arm, reward)]
    else:
        sums = [np.bincount(arm, reward == value) for value in family.values]
    return Evidence(labels, family, np.column_stack(sums))
