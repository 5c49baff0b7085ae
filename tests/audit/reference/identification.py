"""Agents and a rule that look for the best arm."""

from itertools import combinations
from math import ceil, log2

import numpy as np
from scipy import optimize, special


def kl(p, q):
    return special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q)


def counts_of(rewards, arms):
    """Each arm's pulls and sample mean, from rows of an arm, a reward and a weight."""
    pulled, paid, times = np.reshape(rewards, (-1, 3)).T
    n, total = (np.bincount(pulled.astype(int), one, arms)[:arms] for one in (times, times * paid))
    with np.errstate(invalid="ignore"):
        return n, total / n


def evidence(n1, p1, n2, p2):
    pooled = (n1 * p1 + n2 * p2) / (n1 + n2)
    return n1 * kl(p1, pooled) + n2 * kl(p2, pooled)


def chernoff_winner(rule, n, p, is_open):
    rule = rule if isinstance(rule, dict) else {"error": rule}
    if not n[is_open].all():
        return None
    t, leader = n.sum(), np.where(is_open, p, -1).argmax()
    rate = np.log(t) + 1 if rule.get("threshold") == "heuristic" else 2 * t * max(len(n) - 1, 1)
    rivals = is_open & (np.arange(len(n)) != leader)
    found = evidence(n[leader], p[leader], n[rivals], p[rivals])
    return leader if (found > np.log(rate / rule["error"])).all() else None


def optimal_weights(means):
    """By the definition: the shares that give the most evidence against the closest rival."""
    is_leader = means > means.max() - 1e-6
    if is_leader.sum() > 1 or len(means) == 1:
        return is_leader / is_leader.sum()
    best, rivals = means.max(), means[~is_leader]

    def ratios(level):
        def excess(log, mean):
            return evidence(1, best, np.exp(log), mean) - level

        return np.exp([optimize.brentq(excess, -25, 4, (mean,), 1e-12) for mean in rivals])

    most = evidence(1, best, 30, rivals.max())
    found = optimize.minimize_scalar(
        lambda share: (1 + ratios(share * most).sum()) / share,
        bounds=(1e-3, 1),
        options={"xatol": 1e-9},
    )
    weights = is_leader.astype(float)
    weights[~is_leader] = ratios(found.x * most)
    return weights / weights.sum()


def schedule(kind, arms, budget):
    """List each round's live arms, and the pulls of each."""
    if kind == "sequential_halving":
        rounds, live = ceil(log2(arms)), [arms]
        while live[-1] > 2:
            live.append(ceil(live[-1] / 2))
        return [(size, budget // (size * rounds)) for size in live[:rounds]]
    c = 0.5 + sum(1 / i for i in range(2, arms + 1))
    n = [0] + [ceil((budget - arms) / (c * (arms + 1 - k)) - 1e-9) for k in range(1, arms)]
    return [(arms + 1 - k, n[k] - n[k - 1]) for k in range(1, arms)]


class Elimination:
    """A tie may go either way, so this keeps every set of live arms that explains the pulls."""

    def __init__(self, settings, horizon, in_play):
        rounds = schedule(settings["type"], int(in_play.sum()), horizon)
        self.ends = list(np.cumsum([live * pulls for live, pulls in rounds]))
        self.survivors = [live for live, _ in rounds[1:]] + [1]
        self.forgets = settings["type"] == "sequential_halving" and not settings.get("keep_rewards")
        self.in_play, self.forgotten, self.choices = in_play, 0, 0
        self.sets, self.in_round = {frozenset(np.flatnonzero(in_play))}, np.zeros(len(in_play))

    def _among(self, is_open):
        opened = frozenset(np.flatnonzero(is_open))
        return {live & opened or opened for live in self.sets}

    def check_choice(self, arm, pulls, rewards, is_open):
        self.sets = self._among(is_open)
        while self.ends and pulls >= self.ends[0]:
            n, p = counts_of(rewards[self.forgotten :], len(is_open))
            size, _ = self.survivors.pop(0), self.ends.pop(0)
            self.sets = {
                one for live in self.sets for one in best_sets(live, np.where(n, p, 1e9), size)
            }
            self.forgotten, self.in_round[:] = len(rewards) if self.forgets else 0, 0
        takes_turns = self.choices == pulls and (is_open == self.in_play).all()
        self.sets = {
            live
            for live in self.sets
            if arm in live
            and (not takes_turns or self.in_round[arm] == min(self.in_round[[*live]]))
        }
        assert self.sets, f"arm {arm} is not live, or it is not its turn"
        self.choices += 1
        self.in_round[arm] += 1

    def recommended(self, rewards, is_open):
        n, p = counts_of(rewards[self.forgotten :], len(is_open))
        scores = np.where(n, p, -1e9)
        return {arm for live in self._among(is_open) for (arm,) in best_sets(live, scores, 1)}


def best_sets(arms, scores, size):
    """Every set of so many of these arms, than which no other scores higher."""
    return [
        frozenset(kept)
        for kept in combinations(arms, min(size, len(arms)))
        if all(scores[one] >= scores[other] - 1e-12 for one in kept for other in arms - {*kept})
    ]
