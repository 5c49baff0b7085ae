"""Following one traced task, step by step."""

from itertools import combinations, count, takewhile

import numpy as np

from tests.audit.reference import beliefs as posteriors
from tests.audit.reference import rules
from tests.audit.reference.agents import WITHOUT_POSTERIOR, Agent, evenly
from tests.audit.reference.evidence import Evidence
from tests.audit.reference.identification import counts_of
from tests.audit.reference.post import Post
from tests.audit.reference.strata import within_strata


def by_arm(steps, name):
    columns = (steps[key].to_numpy() for key in takewhile(steps.__contains__, keys(name)))
    known = [one for one in columns if not np.isnan(one).all()]
    return np.column_stack(known) if known else np.zeros((len(steps), 0))


def keys(name):
    return (f"{name}_{arm}" for arm in count())


def told_weights(steps, shared):
    """Which component was drawn is not traced, but an oracle must be sure of one."""
    weights = np.column_stack([by_arm(steps, f"weight_of_{at}")[0] for at in (0, 1)])
    assert np.isin(weights, (0, 1)).all(), "the oracle is in doubt"
    assert shared == "none" or (weights == weights[0]).all(), "the arms share no component"
    return weights


def follow(kind, config, world, steps, reported, weights, products_draws):
    """A trace does not say which arms a subsample had, so any that explain it will do."""
    arms = by_arm(steps, "true_mean").shape[1]
    size = min(config["agents"][0].get("subsample", arms), arms)
    fitting = [one for one in combinations(range(arms), size) if set(steps.arm) <= set(one)]
    assert fitting, "more arms were played than the subsample has"
    found, faults = [], []
    for subset in fitting:
        task = kind(config, world, steps, np.isin(range(arms), subset), weights)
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
        self.agent = Agent(
            self.settings, world, self.horizon, self.feedback["batch"], in_play, self.rng
        )
        self.beliefs = posteriors.start(world, self.settings, len(in_play))
        if self.settings.get("prior") == "oracle" and "weight_of_0_0" in steps:
            weights = told_weights(steps, world.settings["prior"].get("shared", "none"))
        self.beliefs.earlier_weights = weights
        self.has_posterior = bool(self.stop) or self.settings["type"] not in WITHOUT_POSTERIOR
        self.ending, self.stop_step = rules.Ending(tuple(in_play)), None
        self.last_look = rules.last_look(self.stop, self.horizon) if self.stop else 0
        self.seen_at_looks = set()
        self.held, self.wave = None, None
        identities = by_arm(steps, "identity")
        self.identities = identities if world.has_newcomers else np.ones(self.means.shape, int)
        self.there, self.came = self.identities > 0, np.zeros(len(in_play), int)
        delays = steps.get("delay", 0 * steps.step).to_numpy()
        self.post = Post(self.feedback, self.arms, self.paid, delays, steps.step.to_numpy())
        self.columns = {}

    def play(self, reported, products_draws):
        """`reported` says what the product's rule did, and is held to what it may do."""
        self.world.check_means(self.means, self.identities)
        self.world.check_roster(self.identities, self.evidence)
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
                if self.world.has_newcomers:
                    self._meet_newcomers()
                self._check_choice(arm)
                self.agent.pulled(arm)
                self.post.check_delay(self.step - 1, self.evidence)
                self._end_step(reported, products_draws)
        return self

    def lost(self, gaps):
        """Each step's regret."""
        return gaps[np.arange(len(gaps)), self.arms]

    @property
    def sample_size(self):
        return self.stop_step or min(self.last_look, len(self.arms))

    def own_pulls(self, since=0, until=None):
        """By arm: its pulls in these rows, without those of an earlier arm of its number."""
        rows = np.arange(len(self.arms))
        counts = (rows >= np.maximum(since, self.came[self.arms]))[:until]
        return np.bincount(self.arms[:until], counts, len(self.in_play))

    def _meet_newcomers(self):
        row, arms = self.step - 1, len(self.in_play)
        self.ending = rules.Ending(tuple(self.there[row]))
        is_new = self.there[row] & (self.identities[row] != self.identities[max(row - 1, 0)])
        is_open = self.there[row] & self.there[max(row - 1, 0)]
        for arm in np.flatnonzero(is_new):
            number, self.came[arm], is_open[arm] = arm + arms * self.step, row, True
            self.agent.renew(arm, number, is_open)
            self.post.forget(arm)
            self.candidates = [
                one.having_seen(posteriors.retired(one.seen, arm, number))
                for one in getattr(self, "candidates", [self.beliefs])
            ]
            self.beliefs = self.candidates[0]
            self.held, self.wave = None if self.held == arm else self.held, None

    def _reward(self, row):
        return self.paid[row] / self.world.price(self.arms[row])

    def _check_choice(self, arm):
        is_open, batch = np.array(self.ending.is_open), self.feedback["batch"]
        pulls = self.own_pulls(until=self.step - 1)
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
        elif self.agent.elimination:
            self.agent.elimination.check_choice(arm, self.step - 1, self.agent.rewards, is_open)
            self.held = arm if self.feedback["draw"] == "batch" else None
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
        due = self.post.due(until)
        if self.post.corrects:
            return self._count_afresh(candidates[0], until, {*self.post.delivered, *due}), due
        for row in due:
            arm, reward = self.arms[row], self._reward(row)
            self.agent.learn(arm, self.paid[row])
            after = [one for earlier in candidates for one in earlier.after(arm, reward)]
            candidates = list({one.identity: one for one in after}.values())
        return candidates, due

    def _count_afresh(self, beliefs, step, arrived):
        gone = [one for one in beliefs.seen if one[0] >= len(self.in_play)]
        seen = [*gone, *self.post.counted(step, arrived)]
        paid = (self.world.price(arm % len(self.in_play)) * reward for arm, reward, _ in seen)
        rescaled = map(self.world.rescaled, paid)
        self.agent.rewards = [
            (one[0], own, one[2]) for one, own in zip(seen, rescaled, strict=True)
        ]
        return [beliefs.having_seen(seen)]

    def _matches(self, beliefs):
        for name, values in beliefs.traced.items() if self.has_posterior else ():
            if name not in self.columns:
                self.columns[name] = by_arm(self.steps, name)
            traced = self.columns[name][self.step - 1]
            if not (np.abs(traced - values) <= 1e-9 + 1e-7 * np.abs(values)).all():
                return False
        return True

    def _end_step(self, reported, products_draws):
        candidates = getattr(self, "candidates", [self.beliefs])
        if self.step % self.feedback["batch"] == 0:
            candidates, due = self._deliver(candidates, self.step)
            self.post.delivered += due
        endings = {self.ending}

        def look(step, beliefs):
            if not (stop := rules.at_look(self.stop, step, self.horizon)):
                return endings
            beliefs = [*map(self._as_a_rule_reads, beliefs)]
            going = [one for one in endings if not one.decision]
            counts = counts_of([*self.agent.warm, *self.agent.rewards], len(self.in_play))
            after = (
                rules.endings(stop, one, counts, ending.is_open, self.rng, products_draws)
                for one in beliefs
                for ending in going
            )
            return set().union(*after)

        is_final = self.step == self.horizon < self.last_look
        matching = [*filter(self._matches, candidates)]
        endings = look(self.step, candidates if is_final else matching[:1])
        if is_final:
            stopped = {one for one in endings if one.decision} if matching else set()
            everything, due = self._deliver(candidates, np.inf)
            all_in = [*filter(self._matches, everything)]
            if self.steps.get("pending", 0 * self.steps.step).iloc[-1] == 0:
                self.post.delivered += due if all_in else []
            matching, endings = all_in or matching, stopped | look(self.step + 1, all_in[:1])
        assert matching, f"the posterior should be {candidates[0].columns()}"
        self.candidates = matching if self.has_posterior else matching[:1]
        self.beliefs = matching[0]
        if "pending" in self.steps:
            assert self.steps.pending.iloc[self.step - 1] == self.post.backlog()["pending"]
        if self.stop:
            self._check_decision(endings, reported)

    def _as_a_rule_reads(self, beliefs):
        """A stratum ends with each batch of pulls, and with what had arrived at each look."""
        if not self.stop.get("stratified"):
            return beliefs
        self.seen_at_looks.add(len(beliefs.seen))
        batch, grid = self.feedback["batch"], beliefs.grid
        ends = sorted(self.seen_at_looks | {*range(batch, self.horizon * (batch > 1), batch)})
        counts = np.zeros((len(ends) + 1, len(self.in_play), len(grid)))
        for row, (arm, reward, _) in enumerate(beliefs.seen):
            counts[np.searchsorted(ends, row, "right"), arm, np.searchsorted(grid, reward)] += 1
        effective = np.ndenumerate(within_strata(counts, grid))
        seen = tuple((arm, grid[outcome], count) for (arm, outcome), count in effective)
        settings = {
            key: own for key, own in beliefs.agent.items() if key not in ("window", "discount")
        }
        return type(beliefs)(self.world, settings, beliefs.arms, seen, beliefs.earlier_weights)

    def _check_decision(self, endings, reported):
        def is_reported(ending):
            is_open = tuple(self.in_play & ~(reported["dropped_at"] <= self.step))
            if reported["stop_step"] != self.step:
                keeps = np.isnan(reported["stop_step"]) and all(
                    self.arms[self.step :] == ending.arm
                )
                is_undecided = ending.decision == "undecided" and keeps
                return ending.is_open == is_open and (ending.decision is None or is_undecided)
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
        if self.post.corrects:
            return []
        rounded = np.reshape(self.beliefs.seen, (-1, 3))[:, 1]
        errors = rounded - [self._reward(row) for row in self.post.delivered[: len(rounded)]]
        if not (self.has_posterior and np.abs(errors).max(initial=0) > 1e-9):
            return []
        return errors / (np.diff(self.beliefs.grid).max() / 2)
