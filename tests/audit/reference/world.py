"""The arms of a config: what they pay, and what they are worth."""

import numpy as np
import pandas as pd
from scipy import stats

from tests.audit.reference import strata


def cvar(probabilities, values, share):
    """The mean of the lowest share, by Rockafellar and Uryasev's formula."""
    shortfalls = np.maximum(values[None, :] - values[:, None], 0)
    return (values - probabilities @ shortfalls / share).max(axis=-1)


class World:
    def __init__(self, settings):
        self.settings, self.kind = settings, settings["type"]
        self.sign = -1 if settings.get("best") == "lowest" else 1
        self.slots, self.is_cascade = settings.get("slots", 1), settings.get("cascade", False)
        self.cvar, self.prices = settings.get("cvar"), settings.get("prices")
        self.values = np.array(settings.get("values", [0, 1]), float)  # None if continuous
        self.low, self.high, self.noise = self.values.min(), self.values.max(), None
        self.tests = []  # each arm's chance of each value, for each world that a run may meet
        self.warm = 0  # the counts that a run begins with, by arm and value
        self.has_amounts = self.kind == "table" and "reward" in settings
        if "probabilities" in settings:
            self.tests = [np.array(settings["probabilities"])]
        if "file" in settings:
            self._read(pd.read_csv(settings["file"], comment="#"))
        if self.kind in ("gaussian", "beta"):
            self.values = None
        if self.kind == "gaussian":
            self.low, self.high = settings.get("clip", [-np.inf, np.inf])
            self.noise = np.minimum(settings["sd"], (self.high - self.low) / 2)
        self.has_newcomers = "turnover" in settings or "arrives" in settings
        listed = "file" in settings or self.tests or "means" in settings
        self.is_redrawn = "group" in settings or not listed

    def _read(self, rows):
        settings = self.settings
        if self.kind == "replay":
            means = rows.groupby(settings["arm"], sort=False).mean()
            rows = means.assign(clicks=means[settings["reward"]], views=1)
        if self.has_amounts:
            table = pd.crosstab(rows[settings["arm"]], rows[settings["reward"]])
            self.values, self.noise = table.columns.to_numpy(), rows[settings["reward"]].std(ddof=0)
            self.low, self.high = self.values.min(), self.values.max()
            self.warm = table.to_numpy() if settings.get("warm_start") else 0
            self.observed = [table.to_numpy() @ self.values / table.sum(axis=1)]
            return
        arms = pd.factorize(rows[settings["arm"]])[0] if "day" in rows else np.arange(len(rows))
        if "price" in settings:
            self.prices = rows[settings["price"]].groupby(arms).first().tolist()
        counts = np.column_stack([rows.views - rows.clicks, rows.clicks])
        if "counts" in settings:
            counts = rows[list(settings["counts"])].to_numpy()
            self.values = np.array([*settings["counts"].values()], float)
            self.low, self.high = self.values.min(), self.values.max()
        if "period" in settings:
            by_day = np.zeros((rows.day.max(), arms.max() + 1, counts.shape[1]))
            by_day[rows.day - 1, arms] = counts
            counts = strata.within_strata(by_day, self.values)
        if "day" in rows and "propensity" in settings:
            counts = strata.by_propensity(arms, rows.chance.to_numpy(), counts, self.values)
        if settings.get("warm_start"):
            self.warm = counts
        shares = counts / counts.sum(axis=1, keepdims=True)
        groups = rows.get(settings.get("group"), pd.Series([0] * len(counts))).to_numpy()
        tests = [shares[groups == group] for group in dict.fromkeys(groups)]
        self.tests = [one for one in tests if len(one) == settings.get("arms", len(one))]
        # tests/environments/test_denoised.py has the law of the means that are drawn.
        if self.kind == "table" and settings.get("truth") != "observed":
            self.observed, self.tests = [one @ self.values for one in self.tests], []

    def check_roster(self, identities, evidence):
        """`identities` has a row for each step, with 0 for an arm that is not there."""
        steps, arms = np.arange(1, len(identities) + 1)[:, None], identities.shape[1]
        leaves = [step or np.inf for step in self.settings.get("leaves", [None] * arms)]
        there = (steps > self.settings.get("arrives", [0] * arms)) & (steps <= np.array(leaves))
        assert ((identities > 0) == there).all(), "the wrong arms are there"
        replaced = (np.diff(identities, axis=0) != 0) & there[1:] & there[:-1]
        assert replaced.sum(axis=1).max(initial=0) <= ("turnover" in self.settings)
        for row in np.flatnonzero((there[1:] == there[:-1]).all(axis=1)):
            excess = replaced[row].sum() - self.settings.get("turnover", 0)
            evidence.deviation("replacements", 2 * excess)

    def check_means(self, means, identities):
        """`means` has a row for each step."""
        settings = self.settings
        if season := settings.get("season"):
            turns = np.arange(len(means)) // season["length"] % len(season["odds"])
            usual = means / np.array(season["odds"])[turns, None]
            means = usual / (usual + 1 - means)
        if self.tests:
            assert self._probabilities(means[0]) is not None, "the means are not the table's"
        elif self.kind == "table":
            alike = [one for one in self.observed if len(one) == means.shape[1]]
            assert alike, "no test has this many arms"
            assert not any(np.allclose(one, means[0]) for one in alike), "nothing was drawn"
        elif self.kind == "abrupt":
            periods = np.searchsorted(settings["changes"], np.arange(len(means)), "right")
            assert np.allclose(means, np.array(settings["means"])[periods])
        elif self.kind == "gaussian" and "clip" in settings and "means" in settings:
            noise = np.multiply.outer(stats.norm.ppf((np.arange(4000) + 0.5) / 4000), [1, 1, 1])
            rewards = np.clip(settings["means"] + noise * settings["sd"], self.low, self.high)
            assert np.allclose(means, rewards.mean(axis=0), atol=1e-3)
        elif "means" in settings:
            assert np.allclose(means, settings["means"])
        is_new = (np.diff(identities, axis=0) != 0) & ("turnover" in settings)
        moved = np.abs(np.diff(means, axis=0)) > 1e-13
        assert self.kind in ("abrupt", "drift") or not (moved & ~is_new).any()
        assert (moved | ~(is_new & (identities[1:] > 0) & (identities[:-1] > 0))).all()

    def _probabilities(self, means):
        fitting = (one for one in self.tests if len(one) == len(means))
        return next((one for one in fitting if np.allclose(one @ self.values, means)), None)

    def price(self, arm):
        return self.prices[arm] if self.prices else 1.0

    def merits(self, means):
        """Each arm's worth at each step, signed so that more is better. None if a trace cannot
        tell: the CVaR of drawn probabilities does not follow from their mean."""
        if not self.cvar:
            return self.sign * means * (self.prices or 1)
        if not self.tests:
            return None
        worths = cvar(self._probabilities(means[0]), self.sign * self.values, self.cvar)
        return np.broadcast_to(worths, means.shape)

    def check_reward(self, reward):
        """Of a reward before any price."""
        assert self.low - 1e-9 <= reward <= self.high + 1e-9
        assert self.values is None or np.isclose(self.values, reward).any()

    def spread(self, arm):
        """A reward's tails are no heavier than those of a Normal with this sd."""
        if self.kind == "gaussian":
            return np.broadcast_to(self.settings["sd"], 3)[arm]
        return (self.high - self.low) / 2

    def rescaled(self, paid):
        """As an agent with no posterior sees a reward."""
        if not np.isfinite(self.high):
            return self.sign * paid / (2 * np.max(self.noise))
        share = (paid - self.low) / ((max(self.prices) if self.prices else self.high) - self.low)
        return share if self.sign > 0 else 1 - share
