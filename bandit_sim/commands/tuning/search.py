"""The search: Thompson sampling over settings.

A Sobol sample of the ranges gets a few runs each. Then, round by round, a surface is fitted to each
scenario's results, and fewer candidates get more runs: each is the best place on one plausible
draw of the surfaces. A round's candidates share their random numbers, and each round has fresh
ones, so that the luck of a few runs cannot decide. Sharing sharpens differences but blurs levels,
so in a search for a target each candidate has its own. The answer is the best place on the
surfaces' means. All is seeded, so a search that is run again asks for the same blocks.
"""

from collections import Counter

import numpy as np
from scipy import special
from scipy.stats import qmc
from tqdm import tqdm

from bandit_sim.base.arrays import Flags, Floats
from bandit_sim.base.numerics import normal_quantile
from bandit_sim.commands.tuning.landscape import Candidate, Landscape
from bandit_sim.commands.tuning.space import Space, Values
from bandit_sim.studies.execution.evaluator import Evaluator, Request
from bandit_sim.studies.storage.manifest import TargetEntry

_IN_REACH = 0.02  # the miss that is put down to the smoothing
_SUREST = 1e-9  # a smoothed share is no nearer than this to 0 or 1


def _are_shares(space: Space) -> Flags:
    return np.array([[space.measures.nameable[aim.measure][1].is_share] for aim in space.aims])


class Targets(Landscape):
    """A share of runs is smoothed as its probit, on which errors and power are nearly linear in a
    threshold's logit and in the root of the size. A miss is a difference of probits, or for any
    other measure a share of the target."""

    @staticmethod
    def _heights(
        space: Space, estimates: Floats, errors: Floats, runs: Floats
    ) -> tuple[Floats, Floats, bool]:
        extra = _SUREST if space.own_plan.settings.method == "exact" else 0.5  # runs of each kind
        shares = (estimates.clip(0, 1) * runs + extra) / (runs + 2 * extra)
        probits = normal_quantile(shares)
        slopes = np.exp(-(probits**2) / 2) / np.sqrt(2 * np.pi)
        noise = np.where(shares * (1 - shares) * runs < 1, np.sqrt(extra / 2) / runs, 0)
        are_shares = _are_shares(space)
        errors = np.where(are_shares, np.maximum(errors, noise) / slopes, errors)
        return np.where(are_shares, probits, estimates), errors, False

    def _natural(self, heights: Floats) -> Floats:
        are_shares = _are_shares(self.space).reshape(-1, *[1] * (heights.ndim - 1))
        return np.where(are_shares, special.ndtr(heights).clip(_SUREST, 1 - _SUREST), heights)

    def misses(self, measures: Floats) -> Floats:
        """Give the miss by target and place."""
        values = np.array([[target.value] for target in self.space.settings.targets or ()])
        by_probit = normal_quantile(measures) - normal_quantile(values)
        return np.where(
            _are_shares(self.space),
            by_probit,
            (measures - values) / np.where(values, abs(values), 1),
        )

    def combined(self, measures: Floats, least_losses: Floats | None = None) -> Floats:
        return np.sqrt((self.misses(measures) ** 2).sum(axis=0))

    def entries(self, best: Floats) -> list[TargetEntry]:
        space, misses = self.space, self.misses(self.measures(best[None]))[:, 0]
        return [
            TargetEntry(
                swept=space.first_plan.scenarios[aim.scenario].swept,
                measure=aim.measure,
                value=target.value,
                is_in_reach=abs(miss) < _IN_REACH,
            )
            for aim, target, miss in zip(
                space.aims, space.settings.targets or (), misses, strict=True
            )
        ]


_CANDIDATES = (16, 8, 6, 5, 4, 3)  # in each round, for each key; rounds get equally many runs
_RUNS, _STEPS = 25_000, 1e9  # a key, by default
_AT_ONCE = 16  # candidates, between updates of the bar
_BAR = "searching {percentage:3.0f}%|{bar}| {elapsed} so far, {remaining} left"


def search(
    space: Space, evaluator: Evaluator, progress: bool | None
) -> tuple[list[Candidate], Landscape]:
    keys, rng = len(space.dimensions), np.random.default_rng(space.own_plan.settings.seed)
    steps = max(one.scenario.horizon * one.scenario.tasks for one in space.first_plan.scenarios)
    budget = space.settings.budget or keys * int(np.clip(_STEPS / steps, 1000, _RUNS))
    tried: list[Candidate] = []
    first = _CANDIDATES[0] * keys
    sobol = qmc.Sobol(keys, rng=rng).random_base2((first - 1).bit_length())[:first]
    places = list((1.1 * sobol - 0.05).clip(0, 1))  # so that some lie on the edges
    hidden = None if progress is None else not progress
    with tqdm(total=len(_CANDIDATES) * 100, bar_format=_BAR, disable=hidden, leave=False) as bar:
        for following in (*_CANDIDATES[1:], 0):
            each = max(budget // len(_CANDIDATES) // len(places), 2)
            start = max((one.runs.stop for one in tried), default=0)
            picks = Counter(tuple(space.values(place).values()) for place in places)
            wanted = []
            for values, times in picks.items():
                runs = range(start, start + times * each)
                wanted.append((dict(zip(space.settings.search, values, strict=True)), runs))
                if space.settings.has_target:
                    start = runs.stop
            for at in range(0, len(wanted), _AT_ONCE):
                tried += _evaluate(space, evaluator, some := wanted[at : at + _AT_ONCE])
                bar.update(100 * len(some) // len(wanted))
            landscape = (Targets if space.settings.targets else Landscape).fit(space, tried, rng)
            places = landscape.promising(following * keys, rng)
    return tried, landscape


def _evaluate(
    space: Space, evaluator: Evaluator, wanted: list[tuple[Values, range]]
) -> list[Candidate]:
    if space.own_plan.settings.method == "exact":
        wanted = [(values, range(1)) for values, _ in wanted]
    requests = []
    for values, runs in wanted:
        jobs = space.jobs(values)
        requests.append([Request(jobs[aim.scenario], runs) for aim in space.aims])
    evaluator.compute(request for own in requests for request in own)
    columns, found = [space.measures.nameable[aim.measure] for aim in space.aims], []
    for (values, runs), own in zip(wanted, requests, strict=True):
        estimates, errors = np.zeros((2, len(own)))
        for row, ((measure, column), block) in enumerate(
            zip(columns, evaluator.evaluate(own), strict=True)
        ):
            sample = measure.sample(block)
            estimates[row], errors[row] = column.estimate(sample), column.error(sample)
        found.append(Candidate(values, runs, estimates, errors))
    return found
