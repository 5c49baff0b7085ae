"""Validated settings: a Pydantic base that reports every mistake, and the kinds of value.

A setting's description is the docstring below it. Pydantic can read those as each class is made,
but that adds a quarter of a second to every command.
"""

import ast
import inspect
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    WrapValidator,
    model_validator,
)

from bandit_sim.base import limits
from bandit_sim.base.document import BACKSLASH_FIX, Mistake, Place, keyword
from bandit_sim.base.errors import InputError, shorten, suggest
from bandit_sim.base.numbers import real, whole


def add_descriptions(schema: dict[str, Any], model: type[BaseModel]) -> None:
    for kind in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        for name, text in _docstrings(kind).items():
            if name in schema["properties"]:
                schema["properties"][name]["description"] = text


@cache
def _docstrings(kind: type) -> dict[str, str]:
    found = {}
    with suppress(OSError):  # a plug-in's settings are made on the fly, and have no source
        definition: Any = ast.parse(inspect.getsource(kind)).body[0]
        for statement, following in pairwise(definition.body):
            if isinstance(statement, ast.AnnAssign) and isinstance(following, ast.Expr):
                found[ast.unparse(statement.target)] = ast.literal_eval(following.value)
    return found


T = TypeVar("T")

ONE_OR_MORE = "oneOrMore"  # marks, in a schema, a list for which a single item may stand
_REPEAT = re.compile(r"([1-9]\d{0,14}) ?[x\u00d7] ?(.+)")


class Mistakes(ValueError):
    """Faults in some settings, each with its place among them."""

    def __init__(self, found: Iterable[Mistake]) -> None:
        self.found = list(found)
        super().__init__("; ".join(message for _, message in self.found))


def mistake(message: str, *place: str | int) -> Mistakes:
    return Mistakes([(place, message)])


@contextmanager
def collect(found: list[Mistake], *place: str | int) -> Iterator[None]:
    """Add the block's mistakes to `found`, under `place`, and carry on."""
    try:
        yield
    except (ValidationError, Mistakes, InputError) as error:
        found.extend(((*place, *inner), message) for inner, message in _unpack(error))


@contextmanager
def under(*place: str | int) -> Iterator[None]:
    """Raise the block's mistakes again, under `place`."""
    found: list[Mistake] = []
    with collect(found, *place):
        yield
    if found:
        raise Mistakes(found)


@contextmanager
def checked() -> Iterator[None]:
    """Report all the block's mistakes at once, each under the name of its argument."""
    found: list[Mistake] = []
    with collect(found):
        yield
    if found:
        lines = (f"{place_name(place)}: {text}" if place else text for place, text in found)
        raise InputError("\n".join(lines))


def _unpack(error: Exception) -> Iterator[Mistake]:
    if isinstance(error, Mistakes):
        yield from error.found
    elif isinstance(error, ValidationError):
        for detail in error.errors(include_url=False):
            cause = detail.get("ctx", {}).get("error")
            inner: Iterable[Mistake] = _unpack(cause) if cause else [((), _reword(detail))]
            yield from (((*detail["loc"], *place), message) for place, message in inner)
    else:
        yield from (((), line) for line in str(error).splitlines())


def _reword(detail: Mapping[str, Any]) -> str:
    kind, context, value = detail["type"], detail.get("ctx", {}), detail["input"]
    value = repr(value).removesuffix(".0") if isinstance(value, float) else value
    found = "nothing" if value is None else f"`{shorten(value)}`"
    if kind == "missing":
        return f"missing; add `{detail['loc'][-1]}: ...`"
    if kind == "literal_error":
        choices = re.findall("'(.*?)'", context["expected"])
        return f"{found} is not a choice here; {suggest(str(value), choices)}"
    if kind in ("list_type", "tuple_type"):
        return f"expected a list such as [a, b], but found {found}"
    if kind in ("model_type", "dict_type"):
        return f"expected `key: value` settings, but found {found}"
    if kind == "too_short":
        return f"needs at least {context['min_length']}, but has {context['actual_length']}"
    if kind == "too_long":
        return f"may have at most {context['max_length']:,} items"
    bounds = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}
    for name, words in bounds.items():
        if name in context:
            bound = context[name]
            return f"must be {words} {bound:{',' if isinstance(bound, int) else 'g'}}, not {found}"
    return f"{detail['msg'].replace('Input should be', 'expected')}, but found {found}"


class Settings(BaseModel):
    """Keys may be in any letter case. An unknown key is a mistake, and a blank one is unset."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, json_schema_extra=add_descriptions
    )

    @model_validator(mode="wrap")
    @classmethod
    def _match_keys(cls, data: Any, handler: Any) -> Self:
        if not isinstance(data, Mapping):
            return handler(data)
        fields = {keyword(name): name for name in cls.model_fields}
        known: dict[str, Any] = {}
        found: list[Mistake] = []
        for key, value in data.items():
            if (name := fields.get(keyword(key))) is None:
                found.append(((key,), f"unknown key; {_advice(key, cls)}"))
            elif name in known:
                found.append(((key,), f"`{name}` is given twice; keep one"))
            elif value is not None:
                known[name] = value
        advice = " ".join(message for _, message in found)
        with collect(found):
            settings = handler(known)
            if not found:
                settings.check()
                return settings
        raise Mistakes(
            (place, message)
            for place, message in found
            if not (message.startswith("missing") and f"mean `{place[-1]}`" in advice)
        )

    def check(self) -> None:
        """Raise `Mistakes` if settings that are each valid do not go together."""

    def need_one(self, *names: str) -> None:
        """Exactly one of these settings must be given."""
        given = [name for name in names if getattr(self, name) is not None]
        if not given:
            raise mistake("give " + " or ".join(f"`{name}`" for name in names))
        if len(given) > 1:
            raise mistake(f"give `{given[0]}` or `{given[1]}`, not both", given[1])

    def need_together(self, first: str, second: str) -> None:
        for one, other in ((first, second), (second, first)):
            if getattr(self, one) is not None and getattr(self, other) is None:
                raise mistake(f"`{one}` goes with `{other}`; add that, or remove this", one)

    def as_data(self, defaults: bool = True) -> Any:
        """These settings as a config would give them."""
        return self.model_dump(mode="json", exclude_none=True, exclude_defaults=not defaults)


def _advice(key: str, kind: type[Settings]) -> str:
    if ":" in key:
        return "put a space after the colon"
    if key.isdecimal():
        return "a comma inside braces ends a value; write numbers as 0.5 or 1000"
    for name, field in kind.model_fields.items():
        for inner in (field.annotation, *get_args(field.annotation)):
            if keyword(key) in getattr(inner, "model_fields", ()):
                return f"it belongs under `{name}`, as in {name}: {{{keyword(key)}: ...}}"
    return suggest(key, kind.model_fields)


def by_type(data: Any, registry: Mapping[str, type[T]], info: Any) -> T:
    """Validate settings with the registered class that their `type` names."""
    if not isinstance(data, Mapping):
        raise mistake(f"expected settings such as {{type: {next(iter(registry))}}}")
    key = next((key for key in data if keyword(key) == "type"), None)
    if key is None:
        raise mistake(f"add `type: ...`; {suggest('', registry)}")
    if (kind := keyword(data[key])) not in registry:
        advice = suggest(kind, registry)
        if not advice.endswith("?"):
            advice += ", or pass your own with --plugin"
        raise mistake(f"unknown type `{shorten(data[key])}`; {advice}", key)
    settings: Any = registry[kind]
    return settings.model_validate({**data, key: kind}, context=info)


def text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError(f"expected text, but found `{shorten(value)}`; put it in quotes")
    words = " ".join(str(value).split())
    if not 0 < len(words) <= 1000 or re.search("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", words):
        raise ValueError("expected 1 to 1,000 printable characters")
    return words


def listed(value: object) -> list[Any]:
    """Let a single item stand for a list of one."""
    return value if isinstance(value, list) else [value]


def _repeats(items: object) -> object:
    """Let `9 x 0.4` in a list stand for nine items."""
    if not isinstance(items, list):
        return items
    expanded: list[Any] = []
    for item in items:
        match = isinstance(item, str) and _REPEAT.fullmatch(item)
        times = int(match[1]) if match else 1
        if len(expanded) + times > limits.ARMS:
            raise ValueError(f"may have at most {limits.ARMS:,} items")
        expanded += [match[2] if match else item] * times
    return expanded


def _one_branch(value: object, handler: Any) -> Any:
    """Of a number and a list, report only the mistakes of the one that was meant."""
    try:
        return handler(value)
    except ValidationError as error:
        found = [(place[1:], message) for place, message in _unpack(error)]
        raise Mistakes(found[1:] if isinstance(value, list) else found[:1]) from None


def mapping_or(mapping: Any, plain: Any, *json_types: str) -> tuple[Any, ...]:
    """Give the marks of a setting that is a mapping of one type, or else a value of another. Only
    the mistakes of the form that was meant are reported."""

    def validate(value: Any) -> Any:
        is_mapping = isinstance(value, Mapping | Settings)
        return _adapter(mapping if is_mapping else plain).validate_python(value)

    return (
        PlainValidator(validate),
        PlainSerializer(lambda one: one.as_data() if isinstance(one, Settings) else one),
        WithJsonSchema({"type": ["object", "number", "string", *json_types]}),
    )


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def place_name(place: Place) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{shorten(step)}" for step in place)
    return "".join(steps).removeprefix(".")


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    whole = (info.context or Path()) / path
    if not (str(path).isprintable() or whole.exists()):
        raise mistake(f"no file `{shorten(path)}`; {BACKSLASH_FIX}")
    return whole


Real = Annotated[float, BeforeValidator(real)]
Positive = Annotated[float, Field(ge=1 / limits.MAGNITUDE), BeforeValidator(real)]
NonNegative = Annotated[float, Field(ge=0), BeforeValidator(real)]
Probability = Annotated[float, Field(ge=0, le=1), BeforeValidator(real)]
Fraction = Annotated[float, Field(gt=0, lt=1), BeforeValidator(real)]
Whole = Annotated[int, Field(ge=0, le=limits.HORIZON), BeforeValidator(whole)]
Count = Annotated[int, Field(ge=1, le=limits.HORIZON), BeforeValidator(whole)]
ArmCount = Annotated[int, Field(ge=1, le=limits.ARMS), BeforeValidator(whole)]
Seed = Annotated[int, Field(ge=0, lt=2**63), BeforeValidator(whole)]
Text = Annotated[str, BeforeValidator(text)]
File = Annotated[Path, AfterValidator(_beside_config)]
ByArm = Annotated[list[T], Field(min_length=1, max_length=limits.ARMS), BeforeValidator(_repeats)]
Listed = Annotated[list[T], BeforeValidator(_repeats)]
OneOrMore = Annotated[
    list[T], BeforeValidator(listed), Field(json_schema_extra={ONE_OR_MORE: True})
]
SameOrEach = Annotated[T | ByArm[T], WrapValidator(_one_branch)]
Pair = Annotated[list[T], Field(min_length=2, max_length=2)]
Choice = Annotated[T, BeforeValidator(keyword)]


def find_label(wanted: str, labels: Sequence[str], kinds: str = "agent") -> str:
    """The label as the tables spell it. Case, spaces and thousands separators do not matter."""
    for spelling in (str, lambda text: keyword(text).replace("_", "").replace(",", "")):
        for label in labels:
            if spelling(label) == spelling(wanted):
                return label
    raise mistake(f"no {kinds} is called `{shorten(wanted, 80)}`; {suggest(wanted, labels)}")


def find_arm(wanted: str, arms: int, labels: Sequence[str]) -> int:
    """Find an arm by its name, if arms have any, or else by its number."""
    for names, name in ((labels, wanted), ([*map(keyword, labels)], keyword(wanted))):
        if (count := names.count(name)) > 1:
            raise mistake(f"{count} arms are called `{shorten(wanted)}`; give its number, from 0")
        if count:
            return names.index(name)
    if wanted.isdecimal() and int(wanted) < arms:
        return int(wanted)
    advice = f"give a number from 0 to {arms - 1}, or give the environment `names`"
    raise mistake(
        f"there is no arm `{shorten(wanted)}`; {suggest(wanted, labels) if labels else advice}"
    )
