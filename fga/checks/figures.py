"""Numbers as values, whether they are written "91.2%", "91,2 %" or "ninety one point two percent"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isclose

from fga.text import regex
from fga.text.dates import DATE, day_of

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_NUMBER_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_RANKS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)} | {"twentieth": 20, "thirtieth": 30}
_RANKS |= {f"{word}th": value for word, value in _NUMBER_WORDS.items() if 14 < value < 20}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "grand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SUFFIXES = {"k": 1e3, "m": 1e6, "mn": 1e6, "mio": 1e6, "b": 1e9, "bn": 1e9, "千": 1e3, "万": 1e4, "亿": 1e8}
# Words that may stand for a number, and for an amount in some unit.
_IMPLIED = dict.fromkeys(("both", "couple", "pair", "twice", "double", "doubled"), 2.0)
_IMPLIED |= {"once": 1, "single": 1, "a": 1, "an": 1, "half": 0.5, "quarter": 0.25}
_AMOUNTS = {"half": (50, "%"), "third": (100 / 3, "%"), "quarter": (25, "%"), "fifth": (20, "%"), "tenth": (10, "%")}
_AMOUNTS |= {"noon": (720, "clock"), "midnight": (0, "clock"), "fortnight": (2, "week"), "decade": (10, "year")}
_UNIT_NAMES = """%/percent/pct/prozent $/dollar/usd/buck €/euro/eur £/pound/gbp/quid ¥/yen/yuan/jpy ₹/rupee chf/franc
    ms/millisecond sec/second min/minute hour/hr/h day week month year/yr mg/milligram g/gram kg/kilo/kilogram ml
    litre/liter mm/millimetre cm/centimetre metre/meter km/kilometre/kilometer mile kb/kilobyte mb/megabyte gb/gigabyte
    tb/terabyte watt/w kw/kilowatt degree/°"""
UNITS = {
    name + plural: names.split("/")[0]
    for names in _UNIT_NAMES.split()
    for name in names.split("/")
    for plural in ("", "s")
} | {"ms": "ms"}
_CURRENCIES = frozenset("$€£¥₹") | {"chf"}
_SECONDS = {"sec": 1, "min": 60, "hour": 3600, "day": 86400, "week": 604800, "month": 2629800, "year": 31557600}
_SIGNS = {"+": "+", "-": "-", "\u2212": "-"}
_ORDINAL = ("st", "nd", "rd", "th")
_RANGE_WORDS = ("-", "\u2013", "to", "and", "or")

_TOKEN = regex(
    r"\d\d?(?::[0-5]\d){1,2}(?!\d)|\d{1,3}(?:[\u202f\u00a0']\d{3})+|\d{1,30}(?:[.,]\d{1,30}){0,9}"
    r"|[a-z]+|(?<![\w%)+-])[-+\u2212](?=[$€£]?\d)|[^\w\s-]|(?<=\d)-(?=\d)|[千万亿]",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class Figure:
    text: str
    start: int
    values: tuple[float, ...]
    """Its possible readings, the likeliest first. A time is in minutes past midnight."""
    unit: str = ""
    """A key of `UNITS`, "clock", "date" or nothing."""
    sign: str = ""
    noun: str = ""
    """The word after it, which may be what it counts."""

    @property
    def is_spelled(self) -> bool:
        return not any(map(str.isdigit, self.text))

    @property
    def is_ordinal(self) -> bool:
        return (self.text + self.noun if len(self.noun) == 2 and not self.is_spelled else self.text).endswith(_ORDINAL)

    def agrees_with(self, stated: "Figure", *, roughly: bool = False) -> bool:
        """Whether `stated`, in a source, bears this one out. Speech often leaves the unit out."""
        if {self.sign, stated.sign} == {"+", "-"}:
            return False
        if stated.unit == "date":
            return self.values[0] in stated.values
        if "clock" in (self.unit, stated.unit):
            seconds = {each.text[-2:] for each in (self, stated) if each.text.count(":") == 2}
            return len(seconds) < 2 and bool(self._times() & stated._times())
        if stated.text in _AMOUNTS and stated.unit and not self.unit:  # "a fifth" is 20%, but not twenty of anything
            return False
        factor = 1.0
        if self.unit and stated.unit and self.unit != stated.unit:
            if not (self.unit in _SECONDS and stated.unit in _SECONDS):
                return False
            factor = _SECONDS[stated.unit] / _SECONDS[self.unit]
        return any(_is_rounding(own, other * factor, roughly) for own in self.values for other in stated.values)

    def _times(self) -> set[float]:
        """As times on a twelve-hour dial."""
        if self.unit == "clock":
            return {value % 720 for value in self.values}
        return (
            set()
            if self.unit
            else {(value // 1 * 60 + round(value % 1 * 100)) % 720 for value in self.values if value < 25}
        )


def figures(text: str, *, generous: bool = False) -> list[Figure]:
    """The figures in a text. A `generous` reading, for a source, adds all else that its words could mean."""
    marks = list(_TOKEN.finditer(text))
    words = [mark[0].lower() for mark in marks]
    found = []
    at = 0
    while at < len(words):
        values, end = _written(words, at, generous) if words[at][0].isdigit() else _spoken(words, at, generous)
        if values:
            found.append(_figure(text, marks, words, at, end, values))
        if generous and words[at] in _IMPLIED and (len(words[at]) > 2 or "".join(words[at + 1 : at + 2]) in UNITS):
            found.append(_figure(text, marks, words, at, at + 1, [_IMPLIED[words[at]]]))
        if generous and words[at][2:] == f":{words[at][:2]}":  # "22:22" may be two ports
            found.append(Figure(words[at][:2], marks[at].start(), (int(words[at][:2]),)))
        if generous and (amount := _AMOUNTS.get(words[at])):
            found.append(Figure(words[at], marks[at].start(), amount[:1], amount[1]))
        at = max(end, at + 1)
    for date in DATE.finditer(text) if generous else ():  # "14.03." is the 14th of March
        if day := day_of(date[0]):
            found.append(
                Figure(date[0], date.start(), tuple(float(f"{day.day}.{day.month:0{n}}") for n in (1, 2)), "date")
            )
    return found


def _figure(
    text: str, marks: Sequence[re.Match[str]], words: Sequence[str], at: int, end: int, values: Sequence[float]
) -> Figure:
    before, after = ["", "", *words[max(at - 2, 0) : at]][-2:], [*words[end : end + 3], "", "", ""][:3]
    first, last, unit = at, end - 1, ""
    if ":" in words[at]:
        unit = "clock"
    elif (after[0] in ("am", "pm") or after in (["a", ".", "m"], ["p", ".", "m"])) and values[0] < 13:
        unit, values = "clock", [values[0] // 1 * 60 + round(values[0] % 1 * 100)]
    elif UNITS.get(before[1]) in _CURRENCIES and (len(before[1]) == 1 or marks[at - 1][0].isupper()):
        first, unit = at - 1, UNITS[before[1]]
    elif after[0] in UNITS:
        last, unit = end, UNITS[after[0]]
    elif words[at] in ("half", "quarter") and "hour" in after:
        unit = "hour"
    elif after[:2] == ["per", "cent"]:
        last, unit = end + 1, "%"
    elif after[0] in _RANGE_WORDS[:3] and after[1][:1].isdigit():  # both ends of "46-67%" have its unit
        unit = UNITS.get(after[2], "")
    sign = _SIGNS.get(words[first - 1], "") if first else ""
    if sign:  # a dash between two figures is a range
        is_range = first > 1 and words[first - 2][0].isdigit() and marks[first - 2].end() == marks[first - 1].start()
        sign, first = ("", first) if is_range else (sign, first - 1)
    start = marks[first].start()
    return Figure(
        text[start : marks[last].end()], start, tuple(values), unit, sign, after[0] if after[0].isalpha() else ""
    )


def _written(words: Sequence[str], at: int, generous: bool) -> tuple[list[float], int]:
    digits, after = re.sub("[\u202f\u00a0']", "", words[at]), "".join(words[at + 1 : at + 2])
    if ":" in digits:
        hours, minutes = digits.split(":")[:2]
        return [int(hours) * 60 + int(minutes)], at + 1
    values = list(dict.fromkeys(_readings(digits)))
    if after in _SCALES:  # a table may have a finding's "4.6 million" as 4.6, with the scale in its head
        bare = [value for value in values if value % 1 and not generous]
        return [*(value * _SCALES[after] for value in values), *bare], at + 2
    if after.startswith(("mil", "mio", "mrd", "bil")) and after not in {*UNITS, *_SUFFIXES}:  # in another language
        return [value * scale for scale in (1, 1e3, 1e6, 1e9) for value in values], at + 2
    if after in _SUFFIXES:  # "5m" may be metres
        return [*(value * _SUFFIXES[after] for value in values), *values * (after in "mb")], at + 2
    # In "2 to 3 million", the scale is that of both.
    scale = _SCALES.get("".join(words[at + 3 : at + 4])) if after in _RANGE_WORDS else None
    return values + [value * scale for value in values if scale], at + 1


def _readings(digits: str) -> Iterator[float]:
    """With the English marks for thousands and decimals, and with the continental ones."""
    for group, point in (",", "."), (".", ","):
        if re.fullmatch(rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d\d\d?)*[{group}]\d{{3}})(?:[{point}]\d+)?", digits):
            yield float(digits.replace(group, "").replace(point, "."))
    if re.fullmatch(r"\d+(?:,\d+){2,}", digits) and not re.search(r",\d{3}$", digits):
        yield from map(float, digits.split(","))


def _spoken(words: Sequence[str], at: int, generous: bool) -> tuple[list[float], int]:
    value, end = _whole(words, at, generous)
    if end == at:
        return [], at
    values = [value]
    if words[end : end + 1] == ["point"] and (decimals := _decimals(words, end + 1))[0]:
        value, end = float(f"{value:.0f}.{decimals[0]}"), decimals[1]
        values = [value]
    elif words[end : end + 3] == ["and", "a", "half"]:
        values, end = [value + 0.5, value], end + 3
    if scale := _SCALES.get("".join(words[end : end + 1])):
        return [each * scale for each in values], end + 1
    # "Twelve fifty" is a price, a year or a time, and so is "twelve Euros fifty".
    second, second_end = _whole(words, end + ("".join(words[end : end + 1]) in UNITS), False)
    if generous and second_end > end and 0 < second < 100:
        values += [value + second / 100, value * 100 + second]
    if generous and second_end > end and value < 10:  # "port four four three"
        values.append(float(_decimals(words, at)[0] or 0))
    if generous and "".join(words[end : end + 1]) in _RANGE_WORDS:
        upper, _ = _whole(words, end + 1, False)
        values += [value * scale for scale in (1e2, 1e3, 1e6, 1e9) if value < upper / scale < 1000]
    return values, end


def _whole(words: Sequence[str], at: int, with_ranks: bool) -> tuple[float, int]:
    """The longest whole number in words that starts here, and where it ends."""
    total = group = 0.0
    room = 100.0
    end = at
    for index, word in enumerate(words[at : at + 14], at):
        value = _NUMBER_WORDS.get(word, _RANKS.get(word) if with_ranks else None)
        if value is not None and value < room:
            group += value
            room = 10 if value >= 20 else 0
        elif word in _SCALES and (group or index == at) and (word != "hundred" or group < 100):
            scaled = (group or 1) * _SCALES[word]
            total, group = (total, scaled) if _SCALES[word] <= 100 else (total + scaled, 0)
            room = 100
        elif word == "and" and index > at and words[index - 1] in _SCALES:
            continue
        else:
            break
        end = index + 1
    return total + group, end


def _decimals(words: Sequence[str], at: int) -> tuple[str, int]:
    digits = ""
    while (whole := _whole(words, at, False))[1] > at and whole[0] < 100 and len(digits) < 9:
        digits, at = f"{digits}{whole[0]:.0f}", whole[1]
    if words[at : at + 1] in (["oh"], ["o"]) and not digits:
        rest, end = _decimals(words[at + 1 : at + 6], 0)
        return "0" + rest, at + 1 + end
    return digits, at


def _is_rounding(own: float, stated: float, roughly: bool) -> bool:
    """76 may stand for 76.3, and "about 4,000" for 4,200."""
    if isclose(own, stated):
        return True
    decimals = len(f"{own:.6f}".rstrip("0").partition(".")[2])
    if (own >= 10 or roughly) and stated % 1 and isclose(own, round(stated, decimals)):
        return True
    zeros = len(f"{own:.0f}") - len(f"{own:.0f}".rstrip("0"))
    return roughly and abs(own - stated) < min(10 ** (zeros - decimals), 0.12 * stated)
