"""Named numbers that a part changes as it plays.

`Saved` marks what a part has learnt, so that a live agent can be saved:

    pulls: Annotated[Floats, Saved("pulls", high=STEPS)]

A field with no mark is a setting, a cache or scratch. A part that must check or rebuild something
once its fields are loaded has a method `after_loading(steps)`, which raises ValueError on damage.
One that must first settle a cache has `before_saving()`. One that counts pulls has
`count_results(by_arm)`, since a live agent may be given results that it never chose.
"""

from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, get_type_hints

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # NumPy's stubs forbid what NumPy itself does, in `numpy.record`
    _Element = object
else:
    _Element = np.void


class State(_Element):
    """Subclass it with `int`, `float` and `bool` fields, and read and set them as attributes.

    It is the one element of a structured array, so compiled code changes it in place, just as
    Python does, and the arena resets it like any other array.
    """

    _layout: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        kinds = get_type_hints(cls)  # without any marks
        fields = np.dtype([(name, kinds[name]) for name in cls.__annotations__], align=True)
        cls._layout = np.dtype((cls, fields))
        for name in cls.__annotations__:
            if hasattr(np.void, name):
                raise TypeError(f"NumPy has its own use for `{name}`; rename the field")
            setattr(cls, name, _field(name))

    @classmethod
    def create(cls, **values: float) -> Self:
        """Fields that are not given start at 0."""
        state = cls.array_of(1)[0]
        for name, value in values.items():
            state[name] = value
        return state

    @classmethod
    def array_of(cls, length: int) -> NDArray[Any]:
        return np.zeros(length, cls._layout)

    def as_array(self) -> NDArray[Any]:
        """A view, with one element."""
        return np.asarray(self).reshape(1)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), self.as_array().item())


def _field(name: str) -> property:
    def write(state: Any, value: float) -> None:
        state[name] = value

    return property(lambda state: state[name], write)


def _restore(kind: type[State], values: tuple[float, ...]) -> State:
    return kind.create(**dict(zip(kind.__annotations__, values, strict=True)))


STEPS, LAST_ARM = "steps", "last arm"  # bounds that depend on the agent


class Saved(NamedTuple):
    name: str  # which is part of the saved format. On a part, it goes before its fields' names
    low: float = 0
    high: float | str = 1e300
