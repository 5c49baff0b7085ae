"""The `units` key of a config."""

from typing import Annotated

from pydantic import Field

from bandit_sim.inputs.settings import Settings, Text

_Noun = Annotated[Text, Field(max_length=40)]


class Units(Settings):
    """What the verdict, the report and the plots call things. No run depends on it."""

    reward: _Noun | None = None
    """What a reward is counted in, in the plural: `clicks`, `dollars`, `deaths`."""
    step: _Noun = "steps"
    """What a step is, in the plural: `visitors`, `patients`."""

    def of_reward(self, amount: str) -> str:
        return f"{amount} {self.reward or 'in reward'}"

    def after(self, quantity: str) -> str:
        """Label an axis whose quantity is counted as rewards are."""
        return f"{quantity} ({self.reward})" if self.reward else quantity

    @property
    def step_axis(self) -> str:
        return "step" if self.step == "steps" else self.step
