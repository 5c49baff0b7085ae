"""Which arm `posterior` advises. A prior that nobody stated never decides that."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np

from bandit_sim.base.arrays import Flags, Floats
from bandit_sim.base.text import LABEL_WIDTH, distinct
from bandit_sim.commands.evidence import Evidence
from bandit_sim.posteriors.best_arm.summary import summarise_arms
from bandit_sim.posteriors.models import Model

_MOST_NAMED = 3


class ArmChoice(TypedDict):
    """Plain data, since a DataFrame's `attrs` hold it."""

    arms: list[int]  # more than one if they tie, or if the default prior and the data disagree
    is_advised: bool
    unjudged: list[int]  # the arms with next to no data, which the rest leaves out
    by_posterior: int  # the leader
    by_data: int | None  # another leader, if the data alone have one
    has_data: bool  # whether the leader has any
    is_firm: bool  # whether the evidence may be called strong
    prob_best: float
    expected_loss: float


def choose(
    model: Model,
    evidence: Evidence,
    summary: tuple[Floats, Floats],
    is_prior_stated: bool,
    draws: int | None,
    seed: int,
) -> ArmChoice:
    """`summary` has each arm's probability of being best among them all, and its expected loss."""
    is_unjudged = evidence.has_too_few & (not is_prior_stated)
    arms, (probabilities, losses) = np.flatnonzero(~is_unjudged), summary
    if is_unjudged.any():
        prices = tuple(np.array(model.worth.prices)[arms].tolist()) if model.worth.prices else ()
        model = replace(model, prior=model.prior[arms], worth=replace(model.worth, prices=prices))
        among = summarise_arms(model, draws=draws, seed=seed)
        probabilities, losses = among.prob_best, among.expected_loss
    merits = -losses if model.worth.cvar else model.worth.sign * model.worths(model.prior)
    observed = evidence.observed_merits[arms]
    is_first, leads_the_data = merits == merits.max(), _is_highest(observed)
    agree = (is_first & leads_the_data).any()
    is_advised = is_prior_stated or (
        (is_first == leads_the_data).all()
        and observed.max() > -np.inf
        and len(arms) > is_unjudged.any()
    )
    has_data = bool(evidence.trials[arms][is_first].any())
    return ArmChoice(
        arms=arms[is_first if is_advised else is_first | leads_the_data].tolist(),
        is_advised=bool(is_advised),
        unjudged=np.flatnonzero(is_unjudged).tolist(),
        by_posterior=int(arms[merits.argmax()]),
        by_data=None if agree else int(arms[observed.argmax()]),
        has_data=has_data,
        is_firm=has_data and not evidence.is_sd_in_doubt,
        prob_best=float(probabilities[is_first].max()),
        expected_loss=float(losses[is_first].min()),
    )


def _is_highest(merits: Floats) -> Flags:
    return np.isclose(merits, merits.max(), rtol=1e-9, atol=1e-30)


def caution(choice: ArmChoice, labels: Sequence[str]) -> str:
    """Say what rests on the prior."""
    names, unjudged = distinct(labels, LABEL_WIDTH), choice["unjudged"]
    leader, sentences = names[choice["by_posterior"]], []
    if unjudged:
        who = ", ".join(names[arm] for arm in unjudged[:_MOST_NAMED])
        who += f" and {len(unjudged) - _MOST_NAMED:,} more" * (len(unjudged) > _MOST_NAMED)
        sentences.append(f"Too few data to judge: {who}. The figures there rest on the prior.")
    if not choice["has_data"]:
        sentences.append(f"The prior alone decides: {leader} has no data.")
    elif (other := choice["by_data"]) is not None:
        sentences.append(f"The prior, not the data, puts {leader} first:")
        sentences.append(f"by the data alone, {names[other]} leads.")
    return " ".join(sentences)
