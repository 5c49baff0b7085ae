"""Each agent's chance of choosing each arm, among those that are open."""

import numpy as np
from scipy import optimize, special

from tests.audit.reference import identification, planning
from tests.audit.reference.beliefs import retired
from tests.audit.reference.identification import kl

DRAWS = 2000
WITHOUT_POSTERIOR = {
    "nonparametric_thompson",
    *("ucb1", "ucb_tuned", "moss", "kl_ucb", "imed", "exp3", "track_and_stop"),
    *(ELIMINATING := ("sequential_halving", "successive_rejects")),
}


def evenly(among):
    return among / among.sum()


class Agent:
    """Each method that is named after a type gives that agent's chances."""

    def __init__(self, settings, world, horizon, batch, in_play, rng):
        self.settings, self.get, self.world, self.rng = settings, settings.get, world, rng
        self.horizon, self.in_play = horizon, in_play
        self.rewards = []  # those that have arrived, rescaled, with their arms and weights
        self.pulls, self.batch = 0, batch
        self.warm = [
            (arm, world.rescaled(world.price(arm) * world.values[at]), times)
            for (arm, at), times in np.ndenumerate(world.warm if np.ndim(world.warm) else [])
        ]
        self.earlier = self.warm if settings["type"] in WITHOUT_POSTERIOR else []  # or its prior's
        self.above, self.step = [], None  # of a list: the arms in earlier slots, and the step
        self.elimination, self.latest_pull = None, None
        if settings["type"] in ELIMINATING:
            self.elimination = identification.Elimination(settings, horizon, in_play)
        self.round, self.kept = np.ones(len(in_play), bool), None  # of `explore_then_commit`
        self.log_weights, self.chance_when_pulled = np.zeros(len(in_play)), evenly(in_play)
        self.latest_chance, self.drawn = 1 / in_play.sum(), (None, None)

    def chances(self, beliefs, is_open):
        pulled, rewards, times = np.reshape([*self.earlier, *self.rewards], (-1, 3)).T
        self.beliefs, self.is_open, self.t = beliefs, is_open, times.sum() + 1
        self.t = self.step if self.world.is_cascade else self.t
        self.steps_left = self.horizon - (self.step or self.t)
        rows = [(pulled == arm) & (times > 0) for arm in range(len(is_open))]
        self.own = [(rewards[own], times[own]) for own in rows]
        self.n = np.array([times.sum() for _, times in self.own])
        with np.errstate(all="ignore"):
            self.p = np.array([rewards @ times for rewards, times in self.own]) / self.n
            return getattr(self, self.settings["type"])()

    def chose(self, arm, chance):
        self.latest_chance = chance
        if self.settings["type"] == "explore_then_commit" and not self._is_exploring():
            self.kept = arm

    def recommended(self, beliefs, is_open):
        """The arms that it may recommend, if it has a way of its own."""
        if self.elimination:
            return self.elimination.recommended(self.rewards, is_open)
        if self.settings["type"] == "explore_then_commit":
            if self.kept is not None and is_open[self.kept]:
                return {self.kept}
            self.chances(beliefs, is_open)
            return {*np.flatnonzero(self.greedy())}
        if self.settings["type"] == "track_and_stop":
            n, p = identification.counts_of([*self.earlier, *self.rewards], len(is_open))
            sets = identification.best_sets({*np.flatnonzero(is_open)}, np.where(n, p, -1), 1)
            return {arm for (arm,) in sets}
        return {self.latest_pull} if self.settings["type"] == "scoring_plugin" else None

    @property
    def is_free(self):
        return self.is_open & ~np.isin(range(len(self.is_open)), self.above)

    def pulled(self, arm):
        self.latest_pull = arm
        self.chance_when_pulled[arm] = self.latest_chance
        self.round[arm] |= arm != self.kept

    def renew(self, arm, number, is_open):
        self.rewards = retired(self.rewards, arm, number)
        self.kept = None if self.kept == arm else self.kept
        others = self.log_weights[is_open & (np.arange(len(is_open)) != arm)]
        self.log_weights[arm] = np.log(np.exp(others).mean()) if len(others) else 0

    def learn(self, arm, paid):
        self.rewards.append((arm, self.world.rescaled(paid), 1.0))
        if self.settings["type"] == "exp3":
            estimate = self.rewards[-1][1] / self.chance_when_pulled[arm]
            self.log_weights[arm] += self._gamma() * estimate / self.in_play.sum()

    def _highest(self, scores, slack=1e-9):
        slack = np.broadcast_to(slack, scores.shape)
        return evenly(self.is_free & (scores + slack >= (scores - slack)[self.is_free].max()))

    def _untried_first(self, scores):
        return self._highest(np.where(self.n, scores, np.inf), 1e-7)

    def _winners(self, draws):
        draws = np.where(self.is_open, draws + 1e-13 * self.rng.random(draws.shape), -np.inf)
        ranked, slot = np.argsort(-draws), len(self.above)
        winners = ranked[(ranked[:, :slot] == self.above).all(axis=1), slot]
        return evenly(np.bincount(winners, None, len(self.n)) + 0.5 * self.is_free)

    def _on_open_arms(self, values):
        found = np.zeros(len(self.n))
        found[self.is_open] = values
        return found

    def _draws(self, count, divisor=1, **how):
        """They are kept until the beliefs change."""
        if self.drawn[0] is not self.beliefs:
            self.drawn = self.beliefs, self.beliefs.reshaped(divisor).draws(count, self.rng, **how)
        return self.drawn[1]

    def thompson(self):
        draws = self._draws(DRAWS, self.get("reshape", 1))
        if self.get("optimistic"):
            draws = np.maximum(draws, self.beliefs.merit())
        return self._winners(draws)

    def top_two_thompson(self):
        best, share = self.thompson(), self.get("leader_share", 0.5)
        if self.is_open.sum() == 1:
            return best
        odds = best / (1 - best)
        return best * (share + (1 - share) * (odds.sum() - odds))

    def nonparametric_thompson(self):
        draws = [self.rng.dirichlet([*times, 1], DRAWS) @ [*own, 1] for own, times in self.own]
        return self._winners(np.transpose(draws))

    def uniform(self):
        return evenly(self.is_free)

    def allocation(self):
        power = self.get("power", 1)
        if isinstance(power, dict):
            done = self.pulls // self.batch * self.batch / self.horizon
            power = power["from"] + done * (power["to"] - power["from"])
        if self.get("rule") == "equal" or self.pulls < self.get("burn_in", 0):
            power = 0
        best = self._winners(self._draws(4 * DRAWS))
        self.is_resolved = not power or best[self.is_open].min() > 0.01
        weights = best * (1 - best) if self.get("rule") == "exploration" else best
        weights = weights[self.is_open] ** power
        floors = np.broadcast_to(self.get("floor", 0), len(best))[self.is_open]

        def shares(log_scale):
            return np.maximum(np.exp(log_scale) * weights, floors)

        return self._on_open_arms(shares(optimize.brentq(lambda x: shares(x).sum() - 1, -40, 40)))

    def greedy(self):
        if self.get("estimate") == "mode":
            return self._highest(self.beliefs.mode_merit())
        if self.get("estimate") == "mle":
            values, counts = self.beliefs.evidence
            return self._untried_first(
                self.beliefs.factors * (values @ counts) / self.n.clip(1e-300)
            )
        return self._highest(self.beliefs.merit())

    def plugin(self):
        if self.world.cvar:
            return self.greedy()
        return self._highest(self.beliefs.merit() + np.fmin(self.beliefs.sd_of_merit(), 1e3))

    scoring_plugin = plugin

    def epsilon_greedy(self):
        epsilon = min(self.get("epsilon", 0.1) / self.t ** self.get("decay", 0), 1)
        weights, above = np.array([epsilon, 1 - epsilon]), self.above
        for slot in range(len(above) + 1):  # one coin decides for a whole list
            self.above = above[:slot]
            chances = np.array([self.uniform(), self.greedy()])
            weights = weights * chances[:, above[slot]] if slot < len(above) else weights
        return evenly(weights @ chances)

    def _is_exploring(self):
        is_kept = self.kept is not None and self.is_open[self.kept]
        return not is_kept and self.n[self.is_open].min() < self.get("pulls", 20)

    def explore_then_commit(self):
        if self._is_exploring():
            if self.round[self.is_open].all():
                self.round[:] = False
            return evenly(self.is_open & ~self.round)
        if self.kept is None or not self.is_open[self.kept]:
            return self.greedy()
        return np.eye(len(self.n))[self.kept]

    def softmax(self):
        logs = self.beliefs.merit()[self.is_open] / self.get("temperature", 0.1)
        return self._on_open_arms(np.maximum(special.softmax(logs), 1e-300))

    def bayes_ucb(self):
        level = self.get("quantile", 1 - 1 / self.t)
        if level == 0:
            return self.uniform()
        spread = self.beliefs.merit_quantile(0.7) - self.beliefs.merit_quantile(0.3)
        return self._highest(self.beliefs.merit_quantile(level), 1e-6 * spread)

    def knowledge_gradient(self):
        merits = np.where(self.is_open, self.beliefs.merit(), -1e9)
        rivals = np.array([np.delete(merits, arm).max() for arm in range(len(merits))])
        scores = merits + self.steps_left * self.beliefs.expected_rise(rivals)
        return self._highest(scores, 1e-9 * (1 + np.abs(scores)))

    def gittins(self):
        discount = self.get("discount", 1)
        depth = int(np.ceil(self.steps_left)) + 1 if discount == 1 else 40
        betas = self.beliefs.wins_and_losses()
        indices = [planning.gittins_index(*one, depth, discount) for one in betas.tolist()]
        return self._highest(np.array(indices), 1e-6)

    def optimal(self):
        betas, steps = self.beliefs.wins_and_losses()[self.is_open], self.horizon - int(self.t - 1)
        return self._highest(self._on_open_arms(planning.optimal_values(betas, steps)))

    def ids(self):
        chances = self._on_open_arms(
            planning.ids_chances(self.beliefs.wins_and_losses()[self.is_open])
        )
        return 0.999 * chances + 0.001 * self.uniform()

    def ucb1(self):
        if self.get("form") == "chapelle_li":
            level = self.get("constant", 1) * np.log(self.t)
            return self._untried_first(self.p + np.sqrt(self.p * level / self.n) + level / self.n)
        level = self.get("constant", 2) * np.log(self.t)
        return self._untried_first(self.p + np.sqrt(level / self.n))

    def ucb_tuned(self):
        level = np.log(self.t) / self.n
        variances = np.array([own**2 @ times for own, times in self.own]) / self.n - self.p**2
        width = np.minimum(0.25, variances + np.sqrt(2 * level))
        return self._untried_first(self.p + np.sqrt(level * width))

    def moss(self):
        last = self.horizon * (1 if self.world.is_cascade else self.world.slots)
        steps = self.t if self.get("anytime") else last
        level = np.maximum(np.log(steps / (self.in_play.sum() * self.n)), 0)
        return self._untried_first(self.p + np.sqrt(level / self.n))

    def kl_ucb(self):
        level = np.log(self.t / self.n if self.get("plus") else self.t)
        level = level + self.get("constant", 0) * np.log(np.maximum(level, 1))
        low, high = self.p, np.ones(len(self.n))
        for _ in range(30):
            is_within = self.n * kl(self.p, middle := (low + high) / 2) <= level
            low, high = np.where(is_within, middle, low), np.where(is_within, high, middle)
        return self._untried_first(low)

    def imed(self):
        best = np.nanmax([0, *self.p[self.is_open]])
        return self._untried_first(-(self.n * kl(self.p, best) + np.log(self.n)))

    def track_and_stop(self):
        n = self.n[self.is_open]
        if n.min() <= max(np.sqrt(n.sum()) - len(n) / 2, 0) + 1e-12:
            return self._highest(-self.n)
        weights = identification.optimal_weights(self.p[self.is_open].clip(0, 1))
        return self._highest(self._on_open_arms(n.sum() * weights - n), 1e-4)

    def _gamma(self):
        arms = self.in_play.sum()
        tuned = np.sqrt(arms * np.log(arms) / ((np.e - 1) * self.horizon))
        return self.get("gamma", min(1, tuned))

    def exp3(self):
        weights = self._on_open_arms(special.softmax(self.log_weights[self.is_open]))
        return (1 - self._gamma()) * weights + self._gamma() * self.uniform()
