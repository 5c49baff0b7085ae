"""Following one traced task, step by step."""

from itertools import combinations

import numpy as np

from tests.audit.reference import beliefs as posteriors
from tests.audit.reference import rules
from tests.audit.reference.agents import Agent, evenly
from tests.audit.reference.evidence import Evidence

WITHOUT_POSTERIOR = {
    "nonparametric_thompson",
    "ucb1",
    "ucb_tuned",
    "moss",
    "kl_ucb",
    "imed",
    "exp3",
}


def by_arm(steps, name):
    return steps.filter(regex=rf"^{name}_\d+$").dropna(axis=1, how="all").to_numpy()


def told_weights(steps, shared):
    """Which component was drawn is not traced, but an oracle must be sure of one."""
    weights = np.column_stack([by_arm(steps, f"weight_of_{at}")[0] for at in (0, 1)])
    assert np.isin(weights, (0, 1)).all(), "the oracle is in doubt"
    assert shared == "none" or (weights == weights[0]).all(), "the arms share no component"
    return weights


def follow(config, world, steps, reported, weights, products_draws):
    """A trace does not say which arms a subsample had, so any that explain it will do."""
    arms = by_arm(steps, "true_mean").shape[1]
    size = min(config["agents"][0].get("subsample", arms), arms)
    fitting = [one for one in combinations(range(arms), size) if set(steps.arm) <= set(one)]
    assert fitting, "more arms were played than the subsample has"
    found, faults = [], []
    for subset in fitting:
        task = Task(config, world, steps, np.isin(range(arms), subset), weights)
        try:
            found.append(task.play(reported, products_draws))
        except AssertionError as fault:
            fault.add_note(f"at step {task.step}")
            faults.append(fault)
    if not found:
        raise faults[0]
    return found


class Task:
    def __init__(self, config, world, steps, in_play, weights):
        self.settings, self.world, self.horizon = config["agents"][0], world, config["horizon"]
        self.feedback = {"delay": 0, "batch": 1, "draw": "step"} | config.get("feedback", {})
        self.stop = self.settings.get("stop") or config.get("stop") or {}
        self.steps, self.in_play, self.step = steps, in_play, 0
        self.arms, self.paid = steps.arm.to_numpy(), steps.reward.to_numpy()
        self.means = by_arm(steps, "true_mean")
        self.rng, self.evidence = np.random.default_rng(0), Evidence()
        self.agent = Agent(self.settings, world, self.horizon, in_play, self.rng)
        self.beliefs = posteriors.start(world, self.settings, len(in_play))
        if self.settings.get("prior") == "oracle" and "weight_of_0_0" in steps:
            weights = told_weights(steps, world.settings["prior"].get("shared", "none"))
        self.beliefs.earlier_weights = weights
        self.has_posterior = bool(self.stop) or self.settings["type"] not in WITHOUT_POSTERIOR
        self.ending, self.stop_step = rules.Ending(tuple(in_play)), None
        self.arrived, self.held, self.wave = 0, None, None
        self.columns = {}

    def play(self, reported, products_draws):
        """`reported` says what the product's rule did, and is held to what it may do."""
        self.world.check_means(self.means)
        assert self.has_posterior == ("posterior_mean_0" in self.steps)
        for arm in self.arms:
            self.step += 1
            reward, row = self._reward(self.step - 1), self.means[self.step - 1]
            self.world.check_reward(reward)
            self.evidence.deviation("rewards", (reward - row[arm]) / self.world.spread(arm))
            if self.stop_step:
                assert arm == self.ending.arm, "the chosen arm was not kept"
                assert self._matches(self.beliefs), "something was learnt after the stop"
            else:
                self._check_choice(arm)
                self._end_step(reported, products_draws)
        return self

    def _reward(self, row):
        return self.paid[row] / self.world.price(self.arms[row])

    def _check_choice(self, arm):
        is_open, batch = np.array(self.ending.is_open), self.feedback["batch"]
        pulls = np.bincount(self.arms[: self.step - 1], None, len(is_open))
        first = max(self.settings.get("initial_pulls", 0), self.beliefs.first_pulls)
        self.agent.pulls = self.step - 1
        if (self.step - 1) % batch == 0:
            self.held = self.wave = None
        if (least := pulls[is_open].min()) < first:
            self.evidence.choice(arm, evenly(is_open & (pulls == least)))
        elif self.held is not None and is_open[self.held]:
            assert arm == self.held, "a held batch has more than one arm"
        elif self.wave and (self.wave[0] == is_open).all():
            self._check_wave(pulls + (np.arange(len(pulls)) == arm))
        else:
            chances = self.agent.chances(self.beliefs, is_open)
            self.evidence.choice(arm, chances)
            self.agent.chose(arm, chances[arm])
            if self.feedback["draw"] == "batch":
                self.held = arm
            if self.settings.get("split") == "exact":
                size = batch - (self.step - 1) % batch
                is_known = getattr(self.agent, "is_resolved", True)
                slack = (0.2 if self.beliefs.is_sampled else 0.04) if is_known else 0.5
                self.wave = is_open, pulls + size * chances, 1 + size * slack

    def _check_wave(self, pulls):
        """No arm passes its share by a whole pull, and at the end none falls so far short."""
        _, expected, slack = self.wave
        is_over = self.step % self.feedback["batch"] == 0
        excess = np.abs(pulls - expected) if is_over else pulls - expected
        assert excess.max() < slack, f"an exact split gave {pulls}, in place of {expected}"

    def _deliver(self, candidates, until):
        """The beliefs that the rewards up to that step may lead to, however they are rounded."""
        for row in range(self.arrived, until):
            arm, reward = self.arms[row], self._reward(row)
            self.agent.learn(arm, self.paid[row])
            after = [one for earlier in candidates for one in earlier.after(arm, reward)]
            candidates = list({one.identity: one for one in after}.values())
            self.arrived = row + 1
        return candidates

    def _matches(self, beliefs):
        for name, values in beliefs.columns().items() if self.has_posterior else ():
            if name not in self.columns:
                self.columns[name] = by_arm(self.steps, name)
            traced = self.columns[name][self.step - 1]
            if not (np.abs(traced - values) <= 1e-9 + 1e-7 * np.abs(values)).all():
                return False
        return True

    def _end_step(self, reported, products_draws):
        candidates = getattr(self, "candidates", [self.beliefs])
        if self.step % self.feedback["batch"] == 0:
            candidates = self._deliver(candidates, self.step - self.feedback["delay"])
        endings = {self.ending}

        def look(beliefs):
            going = [one for one in endings if not one.decision]
            after = (
                rules.endings(self.stop, one, ending.is_open, self.rng, products_draws)
                for one in beliefs
                for ending in going
            )
            return set().union(*after)

        is_final = self.stop.get("final_look") and self.step == self.horizon
        matching = [*filter(self._matches, candidates)]
        if self.stop and rules.looks_at(self.stop, self.step):
            endings = look(candidates if is_final else matching[:1])
        if is_final:
            stopped = {one for one in endings if one.decision} if matching else set()
            all_in = [*filter(self._matches, self._deliver(candidates, self.step))]
            matching, endings = all_in or matching, stopped | look(all_in[:1])
        assert matching, f"the posterior should be {candidates[0].columns()}"
        self.candidates = matching if self.has_posterior else matching[:1]
        self.beliefs = matching[0]
        if self.stop:
            self._check_decision(endings, reported)

    def _check_decision(self, endings, reported):
        def is_reported(ending):
            is_open = tuple(self.in_play & ~(reported["dropped_at"] <= self.step))
            if reported["stop_step"] != self.step:
                return ending == (is_open, None, None)
            kinds = [kind for kind in ("futile", "equivalent") if reported[kind]]
            is_kind = ending.decision in (kinds or ("best", "superior"))
            return is_kind and (ending.is_open, ending.arm) == (is_open, reported["arm"])

        self.endings = [*filter(is_reported, endings)]
        assert self.endings, f"the rule may end in {endings}, but reported {reported}"
        self.ending = self.endings[0]
        if self.ending.decision:
            self.stop_step = self.step

    def rounding_errors(self):
        """What rounding added to each reward that arrived, in units of half the grid's step."""
        rounded = np.reshape(self.beliefs.seen, (-1, 2))[:, 1]
        errors = rounded - [self._reward(row) for row in range(len(rounded))]
        if not (self.has_posterior and np.abs(errors).max(initial=0) > 1e-9):
            return []
        return errors / (np.diff(self.beliefs.grid).max() / 2)
