"""The `paper` key of a config."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema

from bandit_sim.base.errors import shorten
from bandit_sim.base.numbers import real
from bandit_sim.base.settings import Choice, Count, NonNegative, Positive, Settings, Text, Whole
from bandit_sim.simulation.measures.blocks import SHARES_BY_ARM

EXACT = (
    "prob_best",
    "first_chance",
    "gittins_index",
    "optimal_value",
    "optimal_mean",
    "optimal_variance",
)
BY_STEP = ("regret", "step_regret", "reward")
BY_ARM = (*SHARES_BY_ARM, "prob_best", "first_chance")

FigureName = Literal[
    "budget",
    "decisions",
    "regret",
    "regret_log",
    "regret_per_step",
    "best_arm",
    "sweep",
    "sweep_stop_step",
    "stopping",
]


def _digits(value: object) -> Decimal:
    real(value)
    try:
        return Decimal(str(value))
    except ArithmeticError:
        raise ValueError(f"write `{shorten(value)}` in plain digits, as in 0.25 or 1200") from None


# Kept as written, since its last digit tells how it was rounded.
Digits = Annotated[Decimal, BeforeValidator(_digits), WithJsonSchema({"type": "number"})]


class Published(Settings):
    """One published value."""

    printed: Digits | None = None
    """The value, if the source prints it. Keep its digits, which tell its rounding."""
    read: Digits | None = None
    """Or the value, if it was measured off a figure."""
    less_than: Text | None = None
    """Or another agent, if the source only shows that this one's value is the lower."""
    measure: Choice[Text] = "regret"
    """What it is a value of: a column of `summary.csv` or `runs.csv`, a share in `arms.csv`,
    `step_regret`, `prob_best`, `first_chance`, `gittins_index`, `optimal_value`,
    `optimal_mean` or `optimal_variance`."""
    agent: Text | None = None
    """As the tables name it, such as `thompson (reshape=2)`. By default the first."""
    scenario: Whole = 0
    """Which cell of the sweep, counting from 0."""
    step: Count | None = None
    """For `regret`, `step_regret` and `reward`. By default the horizon."""
    since: Count | None = None
    """For `regret` and `reward`: leave out what had come by this step."""
    per_step: bool = False
    """For those two: divide by the steps."""
    arm: Whole | None = None
    """For a share in `arms.csv`, `prob_best` and `first_chance`, counting from 0."""
    se: NonNegative | None = None
    """Its standard error, if published."""
    sd: NonNegative | None = None
    """Or the standard deviation over runs, if that is."""
    rare: bool = False
    """Rare runs decide this value. A quick check would miss them, and so leaves it out."""
    differs: Text | None = None
    """Marks a known difference, and says what was tried. Pin it with `ours`."""
    ours: Digits | None = None
    """What this config is known to give. The check fails if that moves."""
    our_se: NonNegative | None = None
    """The standard error that this config is known to have. A noisier result gets no more room."""
    part: Text | None = None
    """Where in the source it stands, if not in the paper's `part`."""

    def check(self) -> None:
        self.need_one("printed", "read", "less_than")
        if self.sd is not None:
            self.need_one("se", "sd")

    @property
    def digits(self) -> Decimal | None:
        return self.read if self.printed is None else self.printed

    @property
    def source(self) -> str:
        if self.less_than:
            return "order"
        return "read" if self.printed is None else "printed"


class Quick(Settings):
    """The size of a quick check."""

    runs: Count | None = None
    """By default a tenth of the config's, and at least 20."""
    horizon: Count | None = None
    """Values at later steps are left out."""


class Paper(Settings):
    """What makes a config a reproduction."""

    citation: Text
    """The source."""
    note: Text | None = None
    """Anything that a reader should know of the set-up."""
    runs: Count | None = None
    """How many runs the source made. By default the config's."""
    our_runs: Count | None = None
    """How many lie behind `ours` and `our_se`. By default the config's."""
    part: Text | None = None
    """Where in the source the values stand. By default the title. Rows that agree in citation,
    part, measure, step, arm and value are set-ups for one value, which counts once."""
    figure: Choice[FigureName] | None = None
    """The plot to draw the published values on. If it has no place for any, or is left out,
    `published.png` shows how far each lies from ours."""
    axis: Positive | None = None
    """The height of the source's axis. By default the scenario's largest `read` value."""
    quick: Quick = Quick()
    """The size of a quick check."""
    published: Annotated[list[Published], Field(min_length=1, max_length=1000)]
    """The values."""

    @property
    def steps(self) -> list[int]:
        return sorted({step for one in self.published for step in (one.step, one.since) if step})
