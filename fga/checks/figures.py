"""Numbers as values, whether they are written "91.2%" or "91,2 %"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isclose

from fga.text import regex

_SCALES = {"thousand": 1e3, "grand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12, "hundred": 100, "dozen": 12}
_SCALES |= {"k": 1e3, "m": 1e6, "mn": 1e6, "mio": 1e6, "b": 1e9, "bn": 1e9, "千": 1e3, "万": 1e4, "亿": 1e8}
_UNIT_NAMES = """%/percent/pct/prozent $/dollar/usd/buck €/euro/eur £/pound/gbp/quid ¥/yen/yuan/jpy ₹/rupee chf/franc
    ms/millisecond sec/second min/minute hour/hr/h day week month year/yr mg/milligram g/gram kg/kilo/kilogram ml
    litre/liter mm/millimetre cm/centimetre metre/meter km/kilometre/kilometer mile kb/kilobyte mb/megabyte gb/gigabyte
    tb/terabyte watt/w kw/kilowatt degree/°"""
UNITS = {
    name + plural: names.split("/")[0]
    for names in _UNIT_NAMES.split()
    for name in names.split("/")
    for plural in ("", "s")
} | {"per cent": "%"}
_SECONDS = {"sec": 1, "min": 60, "hour": 3600, "day": 86400, "week": 604800, "month": 2629800, "year": 31557600}

_FIGURE = regex(
    r"(?P<sign>(?<![\w%)+-])[-+\u2212])?(?:(?P<currency>[$€£¥₹]|\b(?i:usd|eur|gbp|jpy|chf)) ?)?"
    r"(?P<digits>\d\d?(?::[0-5]\d){1,2}(?!\d)|\d{1,3}(?:[\u202f\u00a0']\d{3}){1,9}|\d{1,30}(?:[.,]\d{1,30}){0,9})",
    re.ASCII,
)
_NEXT_WORD = regex(r"(?i)[\s-]{0,9}(per cent|[ap]\.m|[a-z]+|.|$)")
_RANGE = regex(r" ?(?:[-\u2013]|to|(and|or)) ?")


@dataclass(frozen=True)
class Figure:
    text: str
    start: int
    values: tuple[float, ...]
    """Its possible readings, the likeliest first. A time is in minutes past midnight."""
    unit: str = ""
    """A value of `UNITS`, "clock" or nothing."""
    sign: str = ""
    is_ordinal: bool = False
    unscaled: tuple[float, ...] = ()
    """A table may have "4.6 million" as 4.6, with the scale in its head."""

    def agrees_with(self, stated: "Figure", *, roughly: bool = False) -> bool:
        """Whether `stated`, in a source, bears this one out. Speech often leaves the unit out."""
        if {self.sign, stated.sign} == {"+", "-"}:
            return False
        if "clock" in (self.unit, stated.unit):
            seconds = {each.text[-2:] for each in (self, stated) if each.text.count(":") == 2}
            return len(seconds) < 2 and bool(self._times() & stated._times())
        factor = 1.0
        if self.unit and stated.unit and self.unit != stated.unit:
            if not (self.unit in _SECONDS and stated.unit in _SECONDS):
                return False
            factor = _SECONDS[stated.unit] / _SECONDS[self.unit]
        readings = self.values + self.unscaled
        return any(_is_rounding(own, other * factor, roughly) for own in readings for other in stated.values)

    def _times(self) -> set[float]:
        """As times on a twelve-hour dial."""
        if self.unit == "clock":
            return {value % 720 for value in self.values}
        return {_minutes(value) % 720 for value in self.values if value < 25 and not self.unit}


def figures(text: str) -> list[Figure]:
    """Those that are written in digits."""
    found: list[Figure] = []
    for figure in (each for each in map(_figure, _FIGURE.finditer(text)) if each.values):
        if found and (gap := _RANGE.fullmatch(text, found[-1].start + len(found[-1].text), figure.start)):
            # Both ends of "46-67%" have its unit, and both of "2 to 3 million" its scale.
            lower = found.pop()
            low, high = lower.values[0], figure.values[0]
            scaled = tuple(low * scale for scale in (1e2, 1e3, 1e6, 1e9) if low < high / scale < 1000)
            is_shared = not gap[1] and figure.unit != "clock"
            found.append(replace(lower, values=lower.values + scaled, unit=lower.unit or figure.unit * is_shared))
        found.append(figure)
    return found


def _figure(found: re.Match[str]) -> Figure:
    text, start, end = found.string, found.start(), found.end()
    if ":" in found["digits"]:
        hours, minutes, *_ = map(int, found["digits"].split(":"))
        return Figure(found["digits"], found.start("digits"), (hours * 60 + minutes,), "clock")
    values = digits = tuple(_readings(re.sub("[\u202f\u00a0']", "", found["digits"])))
    word, word_end = _word_at(text, end)
    if word in ("am", "pm", "a.m", "p.m") and values and values[0] < 13:
        return Figure(found[0], start, (_minutes(values[0]),), "clock")
    if scales := _scales(word):
        values, end = tuple(value * scale for scale in scales for value in digits), word_end
        word, word_end = _word_at(text, end)
    currency, sign = (found["currency"] or "").lower(), (found["sign"] or "").replace("\u2212", "-")
    return Figure(
        text[start : word_end if word in UNITS and not currency else end],
        start,
        values,
        UNITS.get(currency or word, ""),
        sign,
        is_ordinal=word in ("st", "nd", "rd", "th"),
        unscaled=tuple(value for value in digits if scales and value % 1),
    )


def _word_at(text: str, offset: int) -> tuple[str, int]:
    word = _NEXT_WORD.match(text, offset)
    return (word[1].lower(), word.end()) if word else ("", offset)


def _scales(word: str) -> tuple[float, ...]:
    if word in _SCALES:
        return (_SCALES[word], 1) if word in ("m", "b") else (_SCALES[word],)  # "5m" may be metres
    is_foreign = word.startswith(("mil", "mrd", "bil")) and word not in UNITS
    return (1, 1e3, 1e6, 1e9) if is_foreign else ()


def _readings(digits: str) -> Iterator[float]:
    """With the English marks for thousands and decimals, with the continental ones, and as a list."""
    for group, point in (",", "."), (".", ","):
        if re.fullmatch(rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d\d\d?)*[{group}]\d{{3}})(?:[{point}]\d+)?", digits):
            yield float(digits.replace(group, "").replace(point, "."))
    if re.fullmatch(r"\d+(?:,\d+){2,}", digits) and not re.search(r",\d{3}$", digits):
        yield from map(float, digits.split(","))


def _minutes(time: float) -> float:
    """8.30 as a time of day."""
    return time // 1 * 60 + round(time % 1 * 100)


def _is_rounding(own: float, stated: float, roughly: bool) -> bool:
    """76 may stand for 76.3, and "about 4,000" for 4,200."""
    if isclose(own, stated):
        return True
    decimals = len(f"{own:.6f}".rstrip("0").partition(".")[2])
    if (own >= 10 or roughly) and stated % 1 and isclose(own, round(stated, decimals)):
        return True
    zeros = len(f"{own:.0f}") - len(f"{own:.0f}".rstrip("0"))
    return roughly and abs(own - stated) < min(10 ** (zeros - decimals), 0.12 * stated)
