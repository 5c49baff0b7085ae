"""A stream for plain Python, where the samplers that inline into the loop would be slow."""

from typing import Any

import numpy as np

from bandit_sim.engine.streams import Stream


class PythonStream(Stream):
    """NumPy makes the four basic draws, and the others are built on those as ever."""

    generator: np.random.Generator

    @classmethod
    def of(cls, seed: Any) -> "PythonStream":
        stream = cls(np.zeros(0, np.uint64))
        stream.generator = np.random.Generator(np.random.SFC64(seed))
        return stream

    def random(self) -> float:
        return self.generator.random()

    def normal(self) -> float:
        return self.generator.standard_normal()

    def exponential(self) -> float:
        return self.generator.standard_exponential()

    def large_gamma(self, shape: float) -> float:
        return self.generator.standard_gamma(shape)

    def successes(self, probability: float, trials: int) -> int:
        return self.generator.binomial(trials, probability)

    def save(self) -> list[str]:
        """Give its state as text, since many readers of JSON would round such numbers."""
        return [str(word) for word in self.generator.bit_generator.state["state"]["state"]]

    def restore(self, words: list[str]) -> None:
        if len(words) != 4:
            raise ValueError("its stream must have four words")
        state = {"state": np.array([*map(int, words)], np.uint64)}
        bits = self.generator.bit_generator
        bits.state = {**bits.state, "state": state}
