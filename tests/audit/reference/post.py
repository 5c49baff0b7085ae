"""Which rewards an agent has been told of, and what the others count as meanwhile."""

import numpy as np


def chance_by(law, age):
    """That a delay of this law is no longer than the age."""
    if isinstance(law, int):
        return float(age >= law)
    if "mean" in law:
        return 1 - (law["mean"] / (law["mean"] + 1)) ** (age + 1)
    if "pareto" in law:
        return 1 - (age + 2.0) ** -law["pareto"]
    return np.dot(np.array(law["values"]) <= age, law["probabilities"])


class Post:
    """Rows count the pulls from 0, and `steps` has the step of each."""

    def __init__(self, feedback, arms, rewards, delays, steps):
        self.steps = steps
        self.feedback, self.arms, self.rewards, self.delays = feedback, arms, rewards, delays
        self.deadline = feedback.get("deadline", np.inf)
        self.corrects = feedback.get("pending", "hidden") != "hidden"
        self.delivered, self.void, self.pulls = [], set(), 0

    def law(self, arm):
        law = self.feedback["delay"]
        return law["per_arm"][arm] if isinstance(law, dict) and "per_arm" in law else law

    def check_delay(self, row, evidence):
        law, delay, self.pulls = self.law(self.arms[row]), self.delays[row], row + 1
        assert chance_by(law, delay) > chance_by(law, delay - 1) or delay > 50, "no such delay"
        for age in (0, 2, 8):
            evidence.deviation(f"delays up to {age}", 2 * ((delay <= age) - chance_by(law, age)))

    def _is_reported(self, row):
        return not self.corrects or self.rewards[row] != 0

    def _on_their_way(self):
        rows = set(range(self.pulls)) - self.void - set(self.delivered)
        return [row for row in rows if self._is_reported(row) and self.delays[row] <= self.deadline]

    def due(self, step):
        """The rows whose rewards arrive by this step, and have not before, in order."""
        arrivals = sorted((self.steps[row] + self.delays[row], row) for row in self._on_their_way())
        return [row for arrives, row in arrivals if arrives <= step]

    def counted(self, step, arrived):
        """Where only successes are reported: each one, and then each arm's failures."""
        found, failures = [], {}
        for row in sorted(set(range(self.pulls)) - self.void):
            arm, age = self.arms[row], min(step - self.steps[row], self.deadline)
            trials = 1.0 if self.feedback["pending"] == "failure" else chance_by(self.law(arm), age)
            failures[arm] = failures.get(arm, 0) + trials - (row in arrived)
            found += [(arm, 1.0, 1.0)] * (row in arrived)
        return found + [(arm, 0.0, max(count, 0)) for arm, count in failures.items()]

    def forget(self, arm):
        self.void |= {row for row in range(self.pulls) if self.arms[row] == arm}

    def backlog(self):
        if not (self.feedback["delay"] or self.corrects):
            return {}
        late = [row for row in range(self.pulls) if self.delays[row] > self.deadline]
        return {"pending": len(self._on_their_way()), "expired": sum(map(self._is_reported, late))}
