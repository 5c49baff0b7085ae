"""Following a task whose steps play lists."""

from itertools import combinations

import numpy as np

from tests.audit.reference.agents import evenly
from tests.audit.reference.post import Post
from tests.audit.reference.task import Task, by_arm


class ListTask(Task):
    """Here `arms` and `paid` have an entry for each pull, and not for each step."""

    def __init__(self, config, world, steps, in_play, weights):
        super().__init__(config, world, steps, in_play, weights)
        self.lists = by_arm(steps, "arm_in_slot")
        rewards = steps.filter(regex="^reward_in_slot").to_numpy()
        assert self.lists.shape == rewards.shape == (self.horizon, world.slots)
        assert (self.lists[:, 0] == steps.arm).all()
        assert np.allclose(np.nansum(rewards, axis=1), steps.reward)
        is_past_a_success = np.nancumsum(rewards, axis=1) - np.nan_to_num(rewards) > 0
        assert (np.isnan(rewards) == (is_past_a_success & world.is_cascade)).all()
        pulls = np.nonzero(~np.isnan(rewards))
        self.arms, self.paid, self.step_of = self.lists[pulls], rewards[pulls], pulls[0] + 1
        delays = steps.filter(regex="^delay_in_slot").to_numpy()
        delays = delays[pulls].astype(int) if delays.size else 0 * self.arms
        self.post = Post(self.feedback, self.arms, self.paid, delays, self.step_of)

    def play(self, reported, products_draws):
        self.world.check_means(self.means, self.identities)
        for listed in self.lists.tolist():
            self.step = self.agent.step = self.step + 1
            self._check_list(listed)
            for pull in np.flatnonzero(self.step_of == self.step):
                arm, reward = self.arms[pull], self._reward(pull)
                self.world.check_reward(reward)
                error = reward - self.means[self.step - 1, arm]
                self.evidence.deviation("rewards", error / self.world.spread(arm))
                self.post.check_delay(pull, self.evidence)
            self._end_step(reported, products_draws)
        return self

    def _check_list(self, listed):
        assert len(set(listed)) == len(listed), "a list has one arm twice"
        first = max(self.settings.get("initial_pulls", 0), self.beliefs.first_pulls)
        owed = np.maximum(first - self.own_pulls(until=np.sum(self.step_of < self.step)), 0)
        if (self.step - 1) % self.feedback["batch"] == 0:
            self.held = None
        if self.held and not owed.any():
            assert listed == self.held, "a held batch has more than one list"
            return
        for slot, arm in enumerate(listed):
            self.agent.above = listed[:slot]
            is_free = ~np.isin(range(len(owed)), listed[:slot])
            if owed.any():
                self.evidence.choice(arm, evenly(is_free & (owed == owed[is_free].max())))
            else:
                self.evidence.choice(arm, self.agent.chances(self.beliefs, self.in_play))
        if self.feedback["draw"] == "batch" and not owed.any():
            self.held = listed

    def lost(self, gaps):
        return np.array([self.gap_of(one, row, gaps) for row, one in enumerate(self.lists)])

    def gap_of(self, listed, row, gaps):
        """Against the best of every list that could be made."""

        def worth(arms):
            if self.world.is_cascade:
                return 1 - np.prod(1 - self.means[row, list(arms)])
            return -gaps[row, list(arms)].sum()

        gap = max(map(worth, combinations(range(gaps.shape[1]), len(listed)))) - worth(listed)
        return gap if gap > 1e-12 else 0.0
