"""Numbers and symbols as the APA's Publication Manual (7th edition) prints them."""

import math
import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal, localcontext

from markupsafe import Markup, escape

MISSING = "—"
ALPHA = 0.05
_MARKS = {"*": "i", "~": "sub", "^": "sup"}


def rich(template: str, *values: object) -> Markup:
    """Our own words with *italics*, ~subscripts~ and ^superscripts^. The values stay text."""
    html = str(escape(template))
    for mark, tag in _MARKS.items():
        html = re.sub("{0}(.+?){0}".format(re.escape(mark)), rf"<{tag}>\1</{tag}>", html)
    return Markup(html).format(*values)


def plain(text: str) -> str:
    if isinstance(text, Markup):
        return Markup(str(text).replace("<sub>", "_").replace("<sup>", "^")).striptags()
    return text


def series(items: Iterable[str]) -> Markup:
    *others, last = items
    before = f"{',' * (len(others) > 1)} and " if others else ""
    return Markup(", ").join(others) + before + last


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def decimal(value: float, places: int = 2) -> str:
    if not math.isfinite(value):
        return MISSING
    with localcontext(rounding=ROUND_HALF_UP):  # 5 of 40 is .13, as a reader would work it out.
        return f"{Decimal(f'{value:.12g}'):z,.{places}f}".replace("-", "−")


def whole(value: float) -> str:
    return decimal(value, 0)


def tenths(value: float) -> str:
    return decimal(value, 1)


def proportion(value: float, places: int = 2) -> str:
    """What cannot exceed 1 has no leading zero."""
    return re.sub(r"^(−?)0\.", r"\1.", decimal(value, places))


def thousandths(value: float) -> str:
    return proportion(value, 3)


def p_value(value: float, draws: int = 1000) -> str:
    """Also for any other proportion that should not be rounded to 0 or 1.

    A share of fewer than 1,000 `draws` is only known to lie within one draw of an end.
    """
    step = math.ceil(1000 / draws)
    least, most = step / 1000, (1000 - step) / 1000
    if value < least:
        return f"< {thousandths(least)}"
    return f"> {thousandths(most)}" if value > most else thousandths(value)


def p_clause(value: float) -> Markup:
    shown = p_value(value)
    return rich("*p*\N{NBSP}{}", (shown if shown[0] in "<>" else f"= {shown}").replace(" ", "\xa0"))


def log_bayes_factor(logarithm: float) -> str:
    """From its natural logarithm, since a Bayes factor can be too large for a float."""
    if not math.isfinite(logarithm):
        return MISSING
    if math.log(0.01) <= logarithm < math.log(1000):
        return decimal(math.exp(logarithm))
    power, rest = divmod(logarithm / math.log(10), 1)
    digits, _, carry = f"{10**rest:.2e}".partition("e")
    return rich("{} × 10^{}^", digits, whole(power + int(carry)))


def bayes_factor(value: float) -> str:
    return log_bayes_factor(math.log(value)) if value > 0 else MISSING
