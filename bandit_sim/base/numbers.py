"""Numbers as people spell them: 1e3, 1,000, 1 000, 0,5, 50%, 1/3."""

import math
import re

from bandit_sim.base import limits
from bandit_sim.base.errors import shorten

_TYPOGRAPHY = str.maketrans("\u2212\u00a0\u202f\u2009\u2019", "-   '")


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    gap = f"[{thousands} '_]"
    grouped = rf"[1-9]\d{{0,2}}(?:{gap}\d{{3}})+|[1-9]\d?(?:{gap}\d\d)+{gap}\d{{3}}"
    return re.compile(
        rf"([+-]?)({grouped}|\d*)(?:[{decimal}](\d*))?(?:[eE]([+-]?\d{{1,3}}))? ?(%?)"
    )


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def read_number(text: str, decimal: str = ".") -> float:
    """The number that `text` spells with this decimal mark, or NaN."""
    match = _SPELLINGS[decimal].fullmatch(text.translate(_TYPOGRAPHY).strip())
    if not match or not (match[2] or match[3]):
        return math.nan
    sign, whole, fraction, exponent, percent = match.groups()
    digits = whole if whole.isdecimal() else re.sub(r"\D", "", whole)
    return float(f"{sign}{digits}.{fraction or ''}0e{int(exponent or 0) - 2 * len(percent)}")


def real(value: object) -> float:
    """A setting as a finite number."""
    if isinstance(value, str):
        top, slash, bottom = value.partition("/")
        point, comma = read_number(top), read_number(top, ",")
        if "," in top and not math.isnan(point + comma):
            raise ValueError(f"`{value}` could be {point:g} or {comma:g}; write one of those")
        number = comma if math.isnan(point) else point
        if slash:
            number /= read_number(bottom) or math.nan
    elif isinstance(value, int | float) and not isinstance(value, bool):
        number = value
    else:
        number = math.nan
    if not abs(number) <= limits.MAGNITUDE:
        found = "nothing" if value is None else f"`{shorten(value)}`"
        raise ValueError(f"expected a number (of size up to 1e100), but found {found}")
    return float(number)


def whole(value: object) -> int:
    """A setting as a whole number."""
    if isinstance(value, str):
        if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", value):
            thousands = value.replace(".", "")
            raise ValueError(f"`{value}` could be {float(value):g} or {thousands}; drop the point")
        if re.fullmatch(r"\d{1,30}", value):
            return int(value)
        if (number := read_number(value)).is_integer() and "%" not in value:
            return int(number)
    if not real(value).is_integer() or "%" in str(value):
        raise ValueError(f"expected a whole number, but found `{shorten(value)}`")
    return value if isinstance(value, int) else int(real(value))
