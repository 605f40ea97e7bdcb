"""Answer calls with no model, by quoting what each agent's cues find."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from fga.agents import Agent, Cue, rules
from fga.agents.prompts import QUESTION, TOPICS, Note
from fga.dimensions.dimension import stretch_bounds
from fga.engines.base import Call, Engine, Model
from fga.sources import Gap, Passage
from fga.text import digest, escaped, plural, shorten
from fga.version import __version__
from fga.words import key_sentences, rarity, relevance, searchable, sentences, terms, topic_words

BRIEF = "In brief"
MORE = "More key sentences"

_SYNTHESIS_SECTIONS = ("Findings", "Open questions", "Recommendations", "Next steps")

_TABLE_HEAD = re.compile(r"^\|(.+)\n\|[ :|-]+$", re.MULTILINE)

_Numbered = Sequence[tuple[int, Passage]]


class OfflineEngine(Engine):
    name = "offline"

    def __init__(self, agents: Iterable[Agent]) -> None:
        self._agents = {agent.name: agent for agent in agents}

    def resolve(self, model: str | None, vendor: str | None, pattern: str | None) -> Model:
        signs = [agent.model_dump_json(include={"cues", "keywords"}) for agent in self._agents.values()]
        return Model(options=digest(__version__, signs), context_tokens=10**9)

    async def answer(self, call: Call) -> str:
        passages = list(enumerate((piece for piece in call.pieces if isinstance(piece, Passage)), 1))
        notes = [piece for piece in call.pieces if isinstance(piece, Note)]
        if notes and notes[-1].title == QUESTION:
            return _best_matches(notes[-1].text, passages)
        if passages:
            return _markdown(_findings(self._agents.get(call.agent) or Agent(name=call.agent), passages))
        # The input is read back, not the notes, because there the citations are this call's numbers.
        return _markdown(self._synthesis(call.input))

    def _synthesis(self, outputs: str) -> dict[str, list[str]]:
        feeds = {cue.heading: cue.feeds for agent in self._agents.values() for cue in agent.cues}
        lists: dict[str, list[list[str]]] = {}
        for heading, body in re.findall(r"^(?:## |=== )(.+?)(?: ===)?\n+((?:- .*\n?)+)", outputs, re.MULTILINE):
            section = heading if heading in (BRIEF, MORE, TOPICS) else feeds.get(heading, "Findings")
            lists.setdefault(section, []).append(body.strip().split("\n"))
        titles = [escaped(line[2:].rpartition(" (")[0]) for each in lists.get(TOPICS, []) for line in each]
        listed = shorten("; ".join(titles), 500)
        order = {f"- **{title}": index for index, title in enumerate(titles)}
        briefs = _taking_turns(lists.get(BRIEF, []))[:10]
        briefs.sort(key=lambda item: order.get(item.partition(":** ")[0], len(order)))
        sections = {"Summary": [f"The input has {plural(len(titles), 'topic')}: {listed.rstrip('.')}.", "", *briefs]}
        sections |= {name: _taking_turns(lists.get(name, []))[:7] for name in _SYNTHESIS_SECTIONS}
        fresh = [item for item in sections["Findings"] if not any(item[2:] in each for each in briefs)]
        sections["Findings"] = fresh or _taking_turns(lists.get(MORE, []))[:7]
        return sections


def _findings(agent: Agent, passages: _Numbered) -> dict[str, list[str]]:
    own_words = "|".join(re.escape(keyword.lower()) for keyword in agent.keywords)
    cues = agent.cues or ([Cue(heading="Mentions", match=re.compile(rf"\b(?:{own_words})"))] if own_words else [])
    sections: dict[str, list[str]] = {BRIEF: []}
    quoted: set[str] = set()
    checks_settings = any(cue.rules for cue in cues)
    risky = _risky_settings(passages) if checks_settings else []
    for cue in cues:
        found = sections.setdefault(cue.heading, [])
        found += risky if cue.rules else []
        alike: dict[str, list[tuple[int, str]]] = {}
        for number, sentence in _cued(cue, passages):
            if sentence not in quoted:
                alike.setdefault(_shape(sentence), []).append((number, sentence))
        quoted.update(sentence for group in alike.values() for _, sentence in group)
        for (number, sentence), *others in alike.values():
            repeats = f", and {len(others):,} more like it" if others else ""
            found.append(f"- {_quote(sentence, cue.match)}{repeats} [{number}]")
    topics = _key_sentences(passages)
    sections[BRIEF] = [item for topic in topics for _, item in topic[:1]]
    sections[MORE] = [item for topic in topics for sentence, item in topic[1:] if sentence not in quoted]
    if checks_settings and (code := [number for number, each in passages if each.is_code]):
        found_risky = plural(len(risky), "setting") if risky else "no active setting"
        sections[BRIEF].append(f"- The rules for sshd, nginx, OpenWrt and Compose flag {found_risky}. [{code[0]}]")
    return sections


def _shape(sentence: str) -> str:
    """A log line without its times and ports, but with its addresses, so that repeats can be counted."""
    is_logged = re.match(r".{0,20}\d\d:\d\d:\d\d", sentence)
    return (
        re.sub(r"(?<![\d.])\d+(?![\d.])|(?<=:)\d+\.\d+", "", sentence)
        if is_logged and "CVE" not in sentence
        else sentence
    )


def _cued(cue: Cue, passages: _Numbered) -> Iterator[tuple[int, str]]:
    def is_named(title: str) -> bool:
        return bool(cue.section and cue.section.search(title.strip(" *").lower()))

    in_section = in_table = False
    for number, passage in passages:
        if passage.gap >= Gap.HEADING:
            in_section = is_named(passage.heading)
        if head := _TABLE_HEAD.search(passage.text):
            in_table = any(map(is_named, head[1].split("|")))
        is_list = (in_section or in_table) and bool(re.search(r"(?m)^(?:[-*+•|]|\d+[.)]) ", passage.text))
        for sentence in _statements(passage, whole_items=is_list):
            if (
                in_section
                or (in_table and sentence[0] == "|")
                or (cue.match and cue.match.search(searchable(sentence)))
            ):
                yield number, sentence


def _statements(passage: Passage, *, whole_items: bool = False) -> list[str]:
    """A passage's sentences, without its headings and its commented-out lines."""
    text = re.sub(r"(?m)^[ \t]*(?:#|```|[=-]{3}).*", "", _TABLE_HEAD.sub("", passage.text))
    found = (line.strip() for line in text.split("\n")) if passage.is_code else sentences(text, whole_items=whole_items)
    return [each for each in found if re.search(r"\w", each) and each.strip("*.: ") != passage.heading]


def _risky_settings(passages: _Numbered) -> list[str]:
    hits = [(number, hit) for number, passage in passages for hit in rules.check(passage)]
    hits.sort(key=lambda numbered: numbered[1].rank)
    return [f"- {hit} [{number}]" for number, hit in hits]


def _key_sentences(passages: _Numbered) -> list[list[tuple[str, str]]]:
    """For each topic, its most telling sentences, best first, and the list item that quotes each."""
    topics = [passages[first:last] for first, last in stretch_bounds([passage for _, passage in passages])]
    bags = [Counter(term for _, passage in topic for term in _topic_terms(passage)) for topic in topics]
    rare = rarity(bags)
    lists = []
    for topic, bag in zip(topics, bags, strict=True):
        prose = [(number, passage) for number, passage in topic if not passage.is_code]
        origin = {each: number for number, passage in prose for each in _statements(passage) if each[-1] != ":"}
        weights = {term: count**0.5 * rare[term] for term, count in bag.items()}
        count = min(2 + sum(map(len, origin)) // 1200, 6)
        label = f"**{escaped(heading)}:** " if (heading := topic[0][1].heading) else ""
        best = key_sentences(origin, weights, count)
        lists.append([(each, f"- {label}{_quote(each)} [{origin[each]}]") for each in best])
    return lists


def _topic_terms(passage: Passage) -> Counter[str]:
    return terms(" ".join(topic_words(passage.text)))


def _best_matches(question: str, passages: _Numbered) -> str:
    rare = rarity(terms(passage.text) for _, passage in passages)
    weights = {term: rare.get(term, 0) for term in terms(question)}
    ranked = sorted(passages, key=lambda each: -relevance(each[1].text, weights))
    quotes = [
        f"- {_quote(sentence)} [{number}]"
        for number, passage in ranked[:4]
        for sentence in key_sentences(sentences(passage.text), weights, 2)
        if relevance(sentence, weights)
    ]
    if not quotes:
        return "No passage has the words of that question. Try the words that the input would use."
    return "\n".join(["The passages that match best (offline, so not an answer in fga's own words):", "", *quotes])


def _quote(sentence: str, around: re.Pattern[str] | None = None) -> str:
    """At most 300 characters of a sentence, starting late enough to show the match."""
    sentence = re.sub(r"^(?:[-*+•>]|\d+[.)]) (?:\[.\] )?|`|\*\*", "", sentence)
    match = around.search(searchable(sentence)) if around and len(sentence) > 300 else None
    if match and match.start() > 150:
        sentence = "…" + sentence[match.start() - 100 :].partition(" ")[2]
    plain = re.sub(r"!?\[([^\]]*)\]\(https?:[^)]*\)", r"[\1]", sentence)  # brackets may stand for anything
    return f"“{escaped(shorten(re.sub('[“”]', chr(34), plain), 300))}”"


def _taking_turns(lists: Sequence[Sequence[str]]) -> list[str]:
    """The first of each list, then the second of each, and so on."""
    ranked = sorted((rank, index, item) for index, each in enumerate(lists) for rank, item in enumerate(each))
    return list(dict.fromkeys(item for _, _, item in ranked))


def _markdown(sections: dict[str, list[str]]) -> str:
    parts = ["\n".join([f"## {heading}", "", *lines]) for heading, lines in sections.items() if lines]
    return "\n\n".join(parts) or "Nothing here matches this agent's cues."
