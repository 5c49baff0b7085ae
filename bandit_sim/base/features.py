"""What each setting takes away from a job, and what it needs.

Types of agent, environment and posterior declare their abilities in their own files.
"""

from bandit_sim.base.abilities import Ability, Feature

# What an arm is worth

LOWEST = Feature("`best: lowest`", lacks={Ability.PLAIN_PAY})
PRICES = Feature(
    "`prices`",
    lacks={Ability.PLAIN_PAY, Ability.OF_THE_MEAN},
    needs=(Ability.BINARY, Ability.BETA),
    key="prices",
)
CVAR = Feature(
    "`cvar`",
    lacks={
        *(Ability.STEADY_RATES, Ability.KNOWN_RATES, Ability.PLAIN_PAY, Ability.BETA),
        *(Ability.OF_THE_MEAN, Ability.DISTRIBUTION),
        *(Ability.TAIL_BOUNDS, Ability.DISTANCE),
    },
    needs=(Ability.LISTED, Ability.SIMULATED, Ability.BY_POSTERIOR, Ability.OUTCOMES),
    key="cvar",
)

# Which arms there are, and what is known of them

DENOISED = Feature("`truth: posterior`")
CHANGING = Feature("`abrupt` or `drift`")
DRIFT = Feature("`drift`", needs=(Ability.ONE_ARM_A_STEP,))
SEASON = Feature("`season`", lacks={Ability.KNOWN_RATES}, needs=(Ability.BERNOULLI,), key="season")
TURNOVER = Feature(
    "`turnover`",
    lacks={Ability.STEADY_RATES, Ability.KNOWN_RATES, Ability.SAME_ARMS},
    needs=(Ability.NEWCOMERS,),
)
SCHEDULE = Feature(
    "`arrives` or `leaves`", lacks=TURNOVER.lacks, needs=(Ability.OPEN_ARMS, Ability.NEWCOMERS)
)
WARM_START = Feature("`warm_start`", needs=(Ability.WARM_START, Ability.SAME_ARMS))
WARM_TALLY = Feature(
    "`warm_start`", lacks={Ability.SHORTCUT}
)  # of an agent that keeps no posterior

# Several arms a step

SLOTS = Feature("`slots`", lacks={Ability.ONE_ARM_A_STEP}, needs=(Ability.RANKS, Ability.SAME_ARMS))
CASCADE = Feature("`cascade`", needs=(Ability.BINARY, Ability.PLAIN_PAY))

# Priors and posteriors

MIXTURE = Feature(
    "a `mixture`",
    lacks={Ability.CONJUGATE, Ability.SUMS, Ability.DISTANCE},
    needs=(Ability.OUTCOMES,),
    key="prior",
)
SHARED_MIXTURE = Feature(
    "a shared `mixture`",
    lacks={*MIXTURE.lacks, Ability.INDEPENDENT, Ability.LOCAL_UPDATES, Ability.TAIL_BOUNDS},
    needs=(Ability.OUTCOMES,),
    key="prior",
)
ORACLE = Feature(
    "`prior: oracle`",
    lacks={
        *MIXTURE.lacks,
        *(Ability.LOCAL_UPDATES, Ability.TAIL_BOUNDS, Ability.WARM_START, Ability.NEWCOMERS),
    },
    needs=(Ability.OUTCOMES,),
    excludes={DENOISED: "arms that are drawn from the prior itself, and not from a posterior"},
    key="prior",
)
RESHAPE = Feature("`reshape`", needs=(Ability.CONJUGATE,), key="reshape")
WINDOW, DISCOUNT = (
    Feature(
        f"`{key}`",
        lacks={
            *(Ability.SUMS, Ability.LOCAL_UPDATES, Ability.TAIL_BOUNDS, Ability.COUNTS),
            *(Ability.BATCHES, Ability.CORRECTIONS, Ability.WARM_START),
        },
        needs=(Ability.SUMS,),
        key=key,
    )
    for key in ("window", "discount")
)
OTHER_FAMILY = Feature(
    "a `posterior` or `grid` other than the rewards' own",
    lacks={Ability.BY_POSTERIOR, Ability.WARM_START},
    needs=(Ability.BOUNDED,),
    key="posterior",
)

# When rewards arrive

DELAY = Feature("`delay`", lacks={Ability.COUNTS, Ability.STREAKS})
RANDOM_DELAY = Feature("a `delay` that is random or by arm", lacks={Ability.BATCHES})
PENDING = Feature(
    "`pending: failure` or `weighted`",
    lacks={Ability.BATCHES, Ability.SHORTCUT},
    needs=(Ability.BINARY, Ability.OUTCOMES, Ability.CORRECTIONS),
    excludes={CASCADE: "every arm of a list to be pulled"},
    key="feedback",
)
BATCH = Feature("`batch`", lacks={Ability.COUNTS, Ability.STREAKS})
SMALL_BATCH = Feature("a small `batch`", lacks={Ability.BATCHES})  # under 20, or the arms
HELD_BATCH = Feature("`draw: batch`")

# Settings of some agents

_BY_STEP = {Ability.COUNTS, Ability.BATCHES}

OPTIMISTIC = Feature(
    "`optimistic`",
    lacks={Ability.PROBABILITIES, Ability.BATCHES, Ability.SHORTCUT},
    key="optimistic",
)
DIRECT = Feature("`sampler: direct`", lacks={Ability.BATCHES, Ability.SHORTCUT})
SAMPLE_MEAN = Feature(
    "`estimate: mle`", lacks={Ability.BY_POSTERIOR, Ability.WARM_START}, key="estimate"
)
CHAPELLE_LI = Feature("`form: chapelle_li`", needs=(Ability.BOUNDED,), key="form")
SHORT_RUN = Feature("a horizon under 5,000", lacks={Ability.SHORTCUT})  # for `ucb1`
FIXED_QUANTILE = Feature("a fixed `quantile`", lacks={Ability.SHORTCUT})
FEW_VALUES = Feature(
    "a reward of few values", lacks={Ability.SHORTCUT}
)  # for `nonparametric_thompson`
BURN_IN = Feature("`burn_in`", lacks=_BY_STEP, key="burn_in")
MOVING_POWER = Feature("a `power` that moves", lacks=_BY_STEP, key="power")
EXACT_SPLIT = Feature(
    "`split: exact`",
    lacks=_BY_STEP,
    excludes={HELD_BATCH: "a fresh choice at each step"},
    key="split",
)

# Settings of every agent

INITIAL_PULLS = Feature("`initial_pulls`", lacks={Ability.BATCHES})
SUBSAMPLE = Feature(
    "`subsample`",
    lacks={Ability.BATCHES, Ability.STREAKS},
    needs=(Ability.SAME_ARMS, Ability.ONE_ARM_A_STEP),
    key="subsample",
)
MASKED_SUBSAMPLE = Feature(
    "`subsample` under a rule, or of arms with their own prior, price or noise",
    lacks={Ability.SHORTCUT},
    needs=(Ability.OPEN_ARMS,),
    key="subsample",
)

# Several tasks a run

TASKS = Feature("`tasks`", needs=(Ability.SIMULATED,), key="tasks")

# Stopping rules

_EVERY_ARM = {SUBSAMPLE: "every arm to be in play"}
_ONE_TASK = {TASKS: "a run of one task"}

STOP = Feature(
    "`stop`",
    lacks={Ability.STREAKS},
    needs=(Ability.SAME_ARMS, Ability.ONE_ARM_A_STEP),
    excludes=_ONE_TASK,
    key="stop",
)
DROP_BELOW = Feature("`drop_below`", lacks={Ability.SHORTCUT}, needs=(Ability.OPEN_ARMS,))
CONTROL = Feature("a `control`", excludes=_EVERY_ARM)
SUPERIOR = Feature("`superior`")
FUTILITY = Feature("`futility`", lacks={Ability.SHORTCUT}, needs=(Ability.OPEN_ARMS,))
EQUIVALENCE = Feature("`equivalence`")
CHERNOFF = Feature(  # with any of these, its bound on the error would not hold
    "`chernoff`",
    needs=(Ability.BOUNDED,),
    excludes={
        CVAR: "arms that are ranked by the mean of what they pay",
        PENDING: "rewards that are never taken back",
        **dict.fromkeys((CHANGING, SEASON), "true means that stand still"),
        **_EVERY_ARM,
        **dict.fromkeys((DROP_BELOW, FUTILITY), "every arm to stay in the test"),
    },
)
CONTINUE = Feature("`otherwise: continue`")
STRATIFIED = Feature(
    "`stratified`",
    needs=(Ability.OUTCOMES,),
    excludes={
        **dict.fromkeys((RANDOM_DELAY, PENDING), "rewards that arrive in the order of their pulls"),
        HELD_BATCH: "more than one arm in a batch",
        ORACLE: "a prior that is the same in every run",
        CHERNOFF: "every rule to read the posterior",
    },
)
ODD_DELAY = Feature(  # one delivery then has rewards of two strata
    "`stratified`, with a `delay` that is not a whole number of batches", lacks={Ability.BATCHES}
)

# Exact evaluation

EXACT = Feature(
    "`method: exact`",
    needs=(
        *(Ability.KNOWN_RATES, Ability.COUNTS, Ability.PROBABILITIES),
        *(Ability.BETA, Ability.CONJUGATE, Ability.ONE_ARM_A_STEP),
    ),
    excludes={
        **_ONE_TASK,
        **_EVERY_ARM,
        **dict.fromkeys(
            (DROP_BELOW, SUPERIOR, FUTILITY, EQUIVALENCE, CHERNOFF, STRATIFIED),
            "any stopping rule to be a plain `prob_best` or `expected_loss`",
        ),
        **dict.fromkeys((CONTROL, CONTINUE), "an undecided test to keep its leader"),
    },
    key="method",
)

# Live agents

SELECT_MANY = Feature("`select_many`", lacks={Ability.ONE_ARM_A_STEP}, needs=(Ability.RANKS,))
FROM_COUNTS = Feature("a start from `data`", needs=(Ability.COUNTS,), key="data")
IN_BULK = Feature("`successes` or `failures`", needs=(Ability.BINARY, Ability.TOTALS))
LIVE_CHANGES = Feature(
    "a change of a live agent's arms",
    lacks={Ability.SAME_ARMS},
    needs=(Ability.OPEN_ARMS, Ability.NEWCOMERS),
)
