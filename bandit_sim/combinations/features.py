"""What each setting needs, and which abilities it keeps.

Types of agent, environment and posterior declare theirs in their own files.
"""

from bandit_sim.combinations.abilities import (
    Feature,
    OfAgent,
    OfArms,
    OfChoice,
    OfDraws,
    OfEvidence,
    OfMemory,
    OfPosterior,
    OfRewards,
    OfRoster,
    OfRun,
    OfStep,
)

# What an arm is worth

LOWEST = Feature(
    "`best: lowest`",
    touches=(OfArms,),
    has={OfArms.SIMULATED, OfArms.STEADY_RATES, OfArms.KNOWN_RATES},
)
PRICES = Feature(
    "`prices`",
    touches=(OfArms, OfPosterior),
    has={
        *LOWEST.has,
        *(OfPosterior.BETA, OfPosterior.OUTCOMES, OfPosterior.CONJUGATE, OfPosterior.SUMS),
        *(OfPosterior.DISTRIBUTION, OfPosterior.EXACT_DISTRIBUTION),
        *(OfPosterior.INDEPENDENT, OfPosterior.ONE_ARM, OfPosterior.TAIL_BOUNDS),
        OfPosterior.DISTANCE,
    },
    needs=(OfRewards.BINARY, OfPosterior.BETA),
    key="prices",
)
CVAR = Feature(
    "`cvar`",
    touches=(OfArms, OfPosterior, OfEvidence),
    has={
        *(OfArms.SIMULATED, OfEvidence.FINAL, OfEvidence.STEADY),
        *(OfPosterior.OUTCOMES, OfPosterior.CONJUGATE, OfPosterior.SUMS),
        *(OfPosterior.INDEPENDENT, OfPosterior.ONE_ARM),
    },
    needs=(OfRewards.LISTED, OfArms.SIMULATED, OfAgent.BY_POSTERIOR, OfPosterior.OUTCOMES),
    key="cvar",
)

# Priors and posteriors

_STARTING_COLD = set(OfMemory) - {OfMemory.WARM_START}

MIXED_ARMS = Feature("arms drawn from a `mixture`", needs=(OfDraws.MIXED,))
UNMIXED_ARMS = Feature("`gaussian` or `drift`", touches=(OfDraws,))
DENOISED = Feature("`truth: posterior`", touches=(OfDraws,), has={OfDraws.MIXED})
SHARED_MIXTURE = Feature(
    "a shared `mixture`",
    touches=(OfPosterior,),
    has={
        *(OfPosterior.BETA, OfPosterior.OUTCOMES, OfPosterior.OF_THE_MEAN),
        *(OfPosterior.DISTRIBUTION, OfPosterior.EXACT_DISTRIBUTION),
    },
    needs=(OfPosterior.OUTCOMES,),
    key="prior",
)
MIXTURE = Feature(
    "a `mixture`",
    touches=(OfPosterior,),
    has={
        *SHARED_MIXTURE.has,
        OfPosterior.INDEPENDENT,
        OfPosterior.ONE_ARM,
        OfPosterior.TAIL_BOUNDS,
    },
    needs=(OfPosterior.OUTCOMES,),
    key="prior",
)
ORACLE = Feature(
    "`prior: oracle`",
    touches=(OfPosterior, OfMemory),
    has={*SHARED_MIXTURE.has, OfPosterior.INDEPENDENT, OfMemory.TOTALS, OfMemory.CORRECTIONS},
    needs=(OfPosterior.OUTCOMES, OfDraws.COMPONENT),
    key="prior",
)
RESHAPE = Feature("`reshape`", needs=(OfPosterior.CONJUGATE,), key="reshape")
WINDOW, DISCOUNT = (
    Feature(
        f"`{key}`",
        touches=(OfPosterior, OfAgent, OfMemory),
        has={
            *(OfPosterior.BETA, OfPosterior.OUTCOMES, OfPosterior.CONJUGATE),
            *(OfPosterior.OF_THE_MEAN, OfPosterior.INDEPENDENT, OfPosterior.DISTANCE),
            *(OfPosterior.DISTRIBUTION, OfPosterior.EXACT_DISTRIBUTION),
            *(OfAgent.BY_POSTERIOR, OfAgent.OPEN_ARMS, OfAgent.CHANCES),
            *(OfMemory.NEWCOMERS, OfMemory.TOTALS),
        },
        needs=(OfPosterior.SUMS,),
        key=key,
    )
    for key in ("window", "discount")
)
OTHER_FAMILY = Feature(
    "a `posterior` or `grid` other than the rewards' own",
    touches=(OfAgent, OfMemory),
    has={
        *_STARTING_COLD,
        *(OfAgent.OPEN_ARMS, OfAgent.CHANCES, OfAgent.COUNTS),
        *(OfAgent.BATCHES, OfAgent.STREAKS, OfAgent.LAZY_DRAWS),
    },
    needs=(OfRewards.BOUNDED,),
    key="posterior",
)

# Settings of some agents

_BY_COUNTS = {OfAgent.BY_POSTERIOR, OfAgent.OPEN_ARMS, OfAgent.CHANCES, OfAgent.COUNTS}
_BY_PATH = _BY_COUNTS - {OfAgent.COUNTS}

OPTIMISTIC = Feature("`optimistic`", (OfAgent,), _BY_COUNTS - {OfAgent.CHANCES}, key="optimistic")
DIRECT = Feature("`sampler: direct`", (OfAgent,), _BY_COUNTS, key="sampler")
SAMPLE_MEAN = Feature(
    "`estimate: mle`",
    touches=(OfAgent, OfMemory),
    has={*_STARTING_COLD, OfAgent.OPEN_ARMS, OfAgent.CHANCES, OfAgent.COUNTS, OfAgent.BATCHES},
    key="estimate",
)
CHAPELLE_LI = Feature("`form: chapelle_li`", needs=(OfRewards.BOUNDED,), key="form")
BURN_IN = Feature("`burn_in`", (OfAgent,), _BY_PATH, key="burn_in")
MOVING_POWER = Feature("a `power` that moves", (OfAgent,), _BY_PATH, key="power")
EXACT_SPLIT = Feature(
    "`split: exact`", (OfAgent,), _BY_PATH, needs=(OfRun.CHOICE_EACH_STEP,), key="split"
)

# Settings of every agent

INITIAL_PULLS = Feature(
    "`initial_pulls`", (OfAgent,), {*_BY_COUNTS, OfAgent.STREAKS, OfAgent.LAZY_DRAWS}
)
SUBSAMPLE = Feature(
    "`subsample`",
    touches=(OfAgent, OfRun),
    has={
        *_BY_COUNTS,
        OfAgent.LAZY_DRAWS,
        OfRun.ONE_TASK,
        OfRun.CHOICE_EACH_STEP,
        OfRun.RANKING_RULES,
        OfRun.NO_DROPS,
    },
    needs=(OfRoster.SAME_ARMS, OfStep.ONE_ARM),
    key="subsample",
)
MASKED_SUBSAMPLE = Feature(
    "`subsample` under a rule, or of arms with their own prior, price or noise",
    touches=(OfAgent,),
    has=_BY_COUNTS,
    needs=(OfAgent.OPEN_ARMS,),
    key="subsample",
)

# When rewards arrive

_LATE = {*_BY_PATH, OfAgent.BATCHES, OfAgent.LAZY_DRAWS}

DELAY = Feature("`delay`", (OfAgent,), _LATE)
RANDOM_DELAY = Feature("a `delay` that is random or by arm", (OfAgent,), _LATE - {OfAgent.BATCHES})
PENDING = Feature(
    "`pending: failure` or `weighted`",
    touches=(OfAgent, OfEvidence),
    has={*_BY_PATH, OfEvidence.MEANS, OfEvidence.STEADY},
    needs=(OfRewards.BINARY, OfPosterior.OUTCOMES, OfMemory.CORRECTIONS, OfStep.ALL_SEEN),
    key="feedback",
)
BATCH = Feature("`batch`", (OfAgent,), _LATE)
LARGE_BATCH = Feature("a large `batch`")
HELD_BATCH = Feature("`draw: batch`", (OfRun,), set(OfRun) - {OfRun.CHOICE_EACH_STEP})

# Which arms there are, and what is known of them

CHANGING = Feature("`abrupt` or `drift`", (OfEvidence,), {OfEvidence.MEANS, OfEvidence.FINAL})
TURNOVER = Feature(
    "`turnover`",
    touches=(OfArms, OfRoster),
    has={OfArms.SIMULATED, OfArms.PLAIN_PAY},
    needs=(OfMemory.NEWCOMERS,),
)
SCHEDULE = Feature(
    "`arrives` or `leaves`",
    touches=(OfArms, OfRoster),
    has=TURNOVER.has,
    needs=(OfAgent.OPEN_ARMS, OfMemory.NEWCOMERS),
)

WARM_START = Feature("`warm_start`", needs=(OfMemory.WARM_START, OfRoster.SAME_ARMS))

# Several arms a step

SLOTS = Feature("`slots`", (OfStep,), {OfStep.ALL_SEEN}, (OfChoice.RANKS, OfRoster.SAME_ARMS))
CASCADE = Feature("`cascade`", (OfStep,), {OfStep.ONE_ARM}, (OfRewards.BINARY, OfArms.PLAIN_PAY))
SELECT_MANY = Feature("`select_many`", (OfStep,), needs=(OfChoice.RANKS,))

# Stopping rules

_UNDER_ANY_RULE = {OfRun.ONE_TASK, OfRun.EVERY_ARM, OfRun.CHOICE_EACH_STEP, OfRun.NO_DROPS}
_DROPPING = {*_UNDER_ANY_RULE, *_BY_COUNTS, OfAgent.BATCHES} - {OfRun.NO_DROPS}

STOP = Feature(
    "`stop`",
    touches=(OfAgent,),
    has={*_BY_COUNTS, OfAgent.BATCHES, OfAgent.LAZY_DRAWS},
    needs=(OfRun.ONE_TASK, OfRoster.SAME_ARMS, OfStep.ONE_ARM),
    key="stop",
)
DROP_BELOW = Feature("`drop_below`", (OfRun, OfAgent), _DROPPING, needs=(OfAgent.OPEN_ARMS,))
SUPERIOR = Feature("`superior`", (OfRun,), _UNDER_ANY_RULE, needs=(OfRun.EVERY_ARM,))
FUTILITY = Feature(
    "`futility`", (OfRun, OfAgent), _DROPPING, needs=(OfRun.EVERY_ARM, OfAgent.OPEN_ARMS)
)
EQUIVALENCE = Feature("`equivalence`", (OfRun,), _UNDER_ANY_RULE)
CHERNOFF = Feature(  # without any of these, its bound on the error would not hold
    "`chernoff`",
    touches=(OfRun,),
    has=_UNDER_ANY_RULE,
    needs=(OfRewards.BOUNDED, *OfEvidence, OfRun.EVERY_ARM, OfRun.NO_DROPS),
)

# The whole study

TASKS = Feature(
    "`tasks`",
    touches=(OfRun,),
    has=set(OfRun) - {OfRun.ONE_TASK},
    needs=(OfArms.SIMULATED,),
    key="tasks",
)
EXACT = Feature(
    "`method: exact`",
    needs=(
        *(OfArms.KNOWN_RATES, OfRun.ONE_TASK, OfRun.EVERY_ARM, OfRun.RANKING_RULES),
        *(OfAgent.COUNTS, OfAgent.CHANCES, OfPosterior.BETA, OfPosterior.CONJUGATE),
        OfStep.ONE_ARM,
    ),
    key="method",
)
FROM_COUNTS = Feature("a start from `data`", needs=(OfAgent.COUNTS,), key="data")
IN_BULK = Feature("`successes` or `failures`", needs=(OfRewards.BINARY, OfMemory.TOTALS))
CHANGING_BY_HAND = Feature(
    "a change of the arms by hand", (OfRoster,), needs=(OfAgent.OPEN_ARMS, OfMemory.NEWCOMERS)
)
