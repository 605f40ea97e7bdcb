"""All that a source's words could mean in digits. A reading too many costs a flag; one too few makes a false one."""

import re

from fga.checks.figures import UNITS
from fga.text import regex
from fga.text.dates import DATE, day_of

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_RANKS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)} | {"twentieth": 20, "thirtieth": 30}
_RANKS |= {f"{word}th": value for word, value in _VALUES.items() if 12 < value < 20}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_IDIOMS = dict.fromkeys(("both", "couple", "pair", "twice", "double", "doubled"), "2") | {"once": "1", "single": "1"}
_IDIOMS |= {"half": "0.5 ; 50% ; 30 min", "third": "33.33%", "quarter": "0.25 ; 25% ; 15 min", "fifth": "20%"}
_IDIOMS |= {"tenth": "10%", "noon": "12:00", "midnight": "0:00", "fortnight": "2 weeks", "decade": "10 years"}

_ANY = "|".join([*_VALUES, *_RANKS, *_SCALES])
_SCALE = "|".join(_SCALES)
# A scale after digits stays a word.
_NUMBER = regex(rf"\b(?!(?<=\d )(?:{_SCALE}))(?:{_ANY})\b(?:(?:[\s-]+|(?<=red|and) and )(?:{_ANY})\b){{0,20}}")
_DECIMALS = regex(r"(?:(\d) |\b)point((?: (?:\d+|oh?)\b)+)")
_IN_A_ROW = regex(r"\b(\d+)(?=(?: ([a-z]+))? (\d\d?(?: \d){0,8})\b)")


def in_digits(text: str) -> str:
    """`text` with its English numbers in digits, and after it the other readings of its words."""
    text = text.lower()
    more = [_IDIOMS[word] for word in re.findall(r"[a-z]+", text) if word in _IDIOMS]
    more += [f"1 {word}" for word in re.findall(r"\ban?\s+([a-z]+)", text) if word in UNITS]
    more += re.findall(r"\b(\d\d):\1\b", text)  # two ports
    more += [f"{day.day}.{day.month:02} ; {day.day}.{day.month}" for day in map(day_of, DATE.findall(text)) if day]
    text = _NUMBER.sub(_whole_numbers, re.sub(rf"and a half|half a(?= (?:{_SCALE}))", "point five", text))
    more += re.findall(r"(?<!\d) point (\d+)", text)  # the second point, and not 0.2
    text = _DECIMALS.sub(lambda found: f"{found[1] or 0}.{re.sub('oh?', '0', found[2]).replace(' ', '')}", text)
    for first, unit, rest in _IN_A_ROW.findall(text):
        # "Twelve fifty" is a price, a year or a time, and so is "twelve Euros fifty".
        if not unit or unit in UNITS:
            more += [f"{first}{point}{rest.replace(' ', '')} {unit}" for point in ("", ".")]
    return " ; ".join([text, *more])


def _whole_numbers(found: re.Match[str]) -> str:
    """A run of number words may hold several, as "twenty five thirty" does."""
    words = [word for word in re.findall(r"[a-z]+", found[0]) if word != "and"]
    # The scale in "one point five million" is that of the whole.
    last = (
        f" {words.pop()}"
        if words[1:] and words[-1] in _SCALES and found.string.endswith("point ", 0, found.start())
        else ""
    )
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
