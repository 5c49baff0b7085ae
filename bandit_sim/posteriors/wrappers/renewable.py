"""A posterior whose belief about one arm can go back to the prior, for a new arm in its place."""

from typing import NamedTuple, cast

from bandit_sim.arrays import Flags, Floats
from bandit_sim.engine.arena import constant
from bandit_sim.engine.compiler import compiled, forwarding
from bandit_sim.posteriors.protocol import READING, Conjugate


@compiled
@forwarding(*READING, "update", "add", "weight", "begin_joint_draw")
class Renewable(NamedTuple):
    posterior: Conjugate
    state: Floats
    prior: Floats
    is_shared: Flags  # by column: whether it holds what all arms have taught, which stays true

    def renew(self, arm: int) -> None:
        for column in range(self.state.shape[1]):
            if not self.is_shared[column]:
                self.state[arm, column] = self.prior[arm, column]


def renewable(prior: Conjugate, is_shared: Flags) -> Conjugate:
    wrapper = Renewable(prior, prior.state, constant(prior.state.copy()), constant(is_shared))
    return cast(Conjugate, wrapper)
