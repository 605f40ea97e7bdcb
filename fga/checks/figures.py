"""Numbers as values, whether they are written "91.2%", "91,2 %" or "ninety one point two percent"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isclose

from fga.text import regex
from fga.text.dates import DATE, day_of

_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_FACTORS = {"k": 1e3, "grand": 1e3, "m": 1e6, "mn": 1e6, "mio": 1e6, "b": 1e9, "bn": 1e9, **_SCALES}
_FACTORS |= {"千": 1e3, "万": 1e4, "亿": 1e8}
_UNIT_NAMES = """%/percent/pct/prozent $/dollar/usd/buck €/euro/eur £/pound/gbp/quid ¥/yen/yuan/jpy ₹/rupee chf/franc
    ms/millisecond sec/second min/minute hour/hr/h day week month year/yr mg/milligram g/gram kg/kilo/kilogram ml
    litre/liter mm/millimetre cm/centimetre metre/meter km/kilometre/kilometer mile kb/kilobyte mb/megabyte gb/gigabyte
    tb/terabyte watt/w kw/kilowatt degree/°"""
_UNITS = {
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
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_RANKS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)} | {"twentieth": 20, "thirtieth": 30}
_RANKS |= {f"{word}th": value for word, value in _VALUES.items() if 12 < value < 20}
_IDIOMS = dict.fromkeys(("both", "couple", "pair", "twice", "double", "doubled"), "2") | {"once": "1", "single": "1"}
_IDIOMS |= {"half": "0.5 ; 50% ; 30 min", "third": "33.33%", "quarter": "0.25 ; 25% ; 15 min", "fifth": "20%"}
_IDIOMS |= {"tenth": "10%", "noon": "12:00", "midnight": "0:00", "fortnight": "2 weeks", "decade": "10 years"}

_ANY = "|".join([*_VALUES, *_RANKS, *_SCALES])
_SCALE = "|".join(_SCALES)
# A scale after digits stays a word.
_NUMBER = regex(rf"\b(?!(?<=\d )(?:{_SCALE}))(?:{_ANY})\b(?:(?:[\s-]+|(?<=red|and) and )(?:{_ANY})\b){{0,20}}")
_DECIMALS = regex(r"(?:(\d) |\b)point((?: (?:\d+|oh?)\b)+)")
_IN_A_ROW = regex(r"\b(\d+)(?=(?: ([a-z]+))? (\d\d?(?: \d){0,8})\b)")


@dataclass(frozen=True)
class Figure:
    text: str
    start: int
    values: tuple[float, ...]
    """Its possible readings, the likeliest first. A time is in minutes past midnight."""
    unit: str = ""
    """A value of `_UNITS`, "clock" or nothing."""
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
        text[start : word_end if word in _UNITS and not currency else end],
        start,
        values,
        _UNITS.get(currency or word, ""),
        sign,
        is_ordinal=word in ("st", "nd", "rd", "th"),
        unscaled=tuple(value for value in digits if scales and value % 1),
    )


def _word_at(text: str, offset: int) -> tuple[str, int]:
    word = _NEXT_WORD.match(text, offset)
    return (word[1].lower(), word.end()) if word else ("", offset)


def _scales(word: str) -> tuple[float, ...]:
    if word in _FACTORS:
        return (_FACTORS[word], 1) if word in ("m", "b") else (_FACTORS[word],)  # "5m" may be metres
    is_foreign = word.startswith(("mil", "mrd", "bil")) and word not in _UNITS
    return (1, 1e3, 1e6, 1e9) if is_foreign else ()


def _readings(digits: str) -> Iterator[float]:
    """With the English marks for thousands and decimals, and with the continental ones."""
    for group, point in (",", "."), (".", ","):
        if re.fullmatch(rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d\d\d?)*[{group}]\d{{3}})(?:[{point}]\d+)?", digits):
            yield float(digits.replace(group, "").replace(point, "."))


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


def in_digits(text: str) -> str:
    """`text` with its English numbers in digits, and after it the other readings of its words.

    A reading too many costs a flag; one too few makes a false one.
    """
    text = text.lower()
    more = [_IDIOMS[word] for word in re.findall(r"[a-z]+", text) if word in _IDIOMS]
    more += [f"1 {word}" for word in re.findall(r"\ban?\s+([a-z]+)", text) if word in _UNITS]
    more += re.findall(r"\b(\d\d):\1\b", text)  # two ports
    more += [f"{day.day}.{day.month:02} ; {day.day}.{day.month}" for day in map(day_of, DATE.findall(text)) if day]
    text = _NUMBER.sub(_whole_numbers, re.sub(rf"and a half|half a(?= (?:{_SCALE}))", "point five", text))
    more += re.findall(r"(?<!\d) point (\d+)", text)  # the second point, and not 0.2
    text = _DECIMALS.sub(lambda found: f"{found[1] or 0}.{re.sub('oh?', '0', found[2]).replace(' ', '')}", text)
    for first, unit, rest in _IN_A_ROW.findall(text):
        # "Twelve fifty" is a price, a year or a time, and so is "twelve Euros fifty".
        if not unit or unit in _UNITS:
            more += [f"{first}{point}{rest.replace(' ', '')} {unit}" for point in ("", ".")]
    return " ; ".join([text, *more])


def _whole_numbers(found: re.Match[str]) -> str:
    """A run of number words may hold several, as "twenty five thirty" does."""
    words = [word for word in re.findall(r"[a-z]+", found[0]) if word != "and"]
    # The scale in "one point five million" is that of the whole.
    is_fraction = found.string.endswith("point ", 0, found.start())
    last = f" {words.pop()}" if is_fraction and words[1:] and words[-1] in _SCALES else ""
    numbers: list[int] = []
    room = 0
    for word in words:
        if scale := _SCALES.get(word):
            so_far = numbers.pop() if numbers else 1
            group = so_far % (1000 if scale <= 1000 else scale)
            numbers.append(so_far - group + group * scale)
            room = scale
        else:
            value = _VALUES.get(word, _RANKS.get(word, 0))
            numbers.append(value + (numbers.pop() if 0 < value < room else 0))
            room = 10 if value >= 20 else 0
    return " ".join(map(str, numbers)) + ("th" if words[-1] in _RANKS else last)
