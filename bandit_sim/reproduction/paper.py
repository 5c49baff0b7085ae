"""The `paper` key of a config."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema

from bandit_sim.errors import shorten
from bandit_sim.inputs.numbers import real
from bandit_sim.inputs.settings import Choice, Count, NonNegative, Positive, Settings, Text, Whole

Simulated = Literal[
    "regret", "step_regret", "regret_median", "regret_sd", "final_share", "stop_step"
]
Exact = Literal["prob_best", "gittins_index", "optimal_value", "optimal_mean", "optimal_variance"]
FigureName = Literal[
    "regret", "regret_log", "regret_per_step", "best_arm", "sweep", "sweep_stop_step", "stopping"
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
    measure: Choice[Literal[Simulated, Exact]] = "regret"
    """What it is a value of."""
    agent: Text | None = None
    """The agent's name. By default the first."""
    scenario: Whole = 0
    """Which cell of the sweep, counting from 0."""
    step: Count | None = None
    """For `regret` and `step_regret`. By default the horizon."""
    arm: Whole | None = None
    """For `final_share` and `prob_best`, counting from 0."""
    se: NonNegative | None = None
    """Its standard error, if published."""
    sd: NonNegative | None = None
    """Or the standard deviation over runs, if that is."""
    rare: bool = False
    """Rare runs decide this value. A quick check would miss them, and so leaves it out."""
    differs: Text | None = None
    """Marks a known difference, and says what was tried. It does not count as a failure."""

    def check(self) -> None:
        self.need_one("printed", "read")
        if self.sd is not None:
            self.need_one("se", "sd")

    @property
    def digits(self) -> Decimal:
        return self.read if self.printed is None else self.printed  # type: ignore[return-value]

    @property
    def source(self) -> str:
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
    figure: Choice[FigureName] | None = None
    """The plot to draw, with the published values on it."""
    axis: Positive | None = None
    """The height of the source's axis. By default the scenario's largest `read` value."""
    quick: Quick = Quick.model_construct()
    """The size of a quick check."""
    published: Annotated[list[Published], Field(min_length=1, max_length=1000)]
    """The values."""
