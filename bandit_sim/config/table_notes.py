"""What a manifest says of the table or the log behind an environment."""

import math

from bandit_sim.environments.base import Bandit, TableFacts


def truth_note(bandit: Bandit) -> str:
    """Say what is taken to be true of a table's arms."""
    facts, model = bandit.table, bandit.true_model
    if not (facts and facts.truth):
        return ""
    if facts.truth == "observed":
        return _observed(facts)
    if facts.truth == "resampled":
        return "Each run draws the true means by giving new weights to the log's own amounts."
    if facts.truth == "stated prior" and model:
        name = model.describe(model.prior[0]) if len(model.prior) == 1 else "given for each arm"
        prior = f"the prior {name}"
    else:
        arms = "the arms of a test" if (bandit.tests or 1) > 1 else "its arms"
        trials = float(f"{facts.prior_strength:.2g}")
        prior = f"a prior that {arms} share, worth about {trials:,.12g} trials"
    return f"Each run draws the true means from their posterior given the table, under {prior}."


def _observed(facts: TableFacts) -> str:
    if math.isnan(facts.noise_share):
        return ""
    start = "The table's observed rates are taken as true"
    if facts.noise_share < 0.01:
        return f"{start}; under 1% of the variance between its arms is noise."
    harm = "agents gain from it as if it were real"
    if facts.arms_look_alike:
        harm = "its arms differ no more than chance would make them"
    return (
        f"{start}, but about {facts.noise_share:.0%} of the variance between its arms is noise: "
        f"{harm}. Remove `truth: observed` to take the noise out."
    )


def waste_note(bandit: Bandit) -> str:
    if not (waste := bandit.table and bandit.table.waste):
        return ""
    return (
        f"the least propensity, {waste.least_propensity:.2g} on line {waste.line:,}, leaves about "
        f"{waste.steps:,.0f} steps from its {waste.events:,} events. To use them all, give the "
        "same file, `arm` and `reward` to `type: table`"
    )
