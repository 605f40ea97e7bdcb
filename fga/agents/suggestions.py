"""Find the right pattern among hundreds, by words or by what an input is. No model is asked."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path

from fga.agents import genres
from fga.agents.agent import Agent
from fga.agents.catalogue import Catalogue
from fga.errors import InputError
from fga.sources import Source, cut
from fga.text.ranker import Index
from fga.text.terms import key_terms
from fga.topics import GENERAL, Dimension

FEW = 5
_LOOKED_AT = 200_000


def by_words(catalogue: Catalogue, words: str) -> list[Agent]:
    """The agents that match, best first, and then any that merely have the letters in their name or description."""
    agents = readable(catalogue)
    # The name is said twice, because it tells more than any word of a description.
    texts = [" ".join([each.name, each.name, each.description, each.domain or "", *each.keywords]) for each in agents]
    tagged = [" ".join([text, *catalogue.tags(each.name)]) for text, each in zip(texts, agents, strict=True)]
    containing = [position for position, text in enumerate(texts) if words.casefold() in text.casefold()]
    wanted = set(key_terms(words))
    named = [position for position, each in enumerate(agents) if set(key_terms(each.name.replace("_", " "))) == wanted]
    return [agents[position] for position in dict.fromkeys([*named, *Index(tagged).best(words), *containing])]


def for_input(catalogue: Catalogue, source: Source) -> dict[str, str]:
    """The few patterns that suit it best, each with the reason."""
    start = Source(source.name, source.text[:_LOOKED_AT], kind=source.kind)
    passages = tuple(cut(start))
    kind = "configuration" if all(passage.is_code for passage in passages) else GENERAL
    genre = next(iter(genres.evident([Dimension("dim1", "", kind, passages=passages)])), None)
    genre = "talk" if source.kind == "speech" and genre != "meeting" else genre
    prose = re.sub(r"(?ms)^```.*?^```", "", start.text)  # an article that shows code is no program
    text = prose if len(prose) * 3 > len(start.text) else start.text
    reasons: dict[str, str] = {}
    for table in tomllib.loads(Path(__file__).with_name("suggestions.toml").read_text("utf-8")).values():
        signs = [sign for sign in table.get("signs", ()) if re.search(sign, text, re.IGNORECASE | re.MULTILINE)]
        if table.get("genre", "") == genre or len(signs) >= table.get("needs", 2):
            for name in table["patterns"]:
                if name in catalogue:
                    reasons.setdefault(name, table["reason"])
    return dict(list(reasons.items())[:FEW])


def readable(catalogue: Catalogue) -> list[Agent]:
    agents = []
    for name in catalogue.names():
        with suppress(InputError, OSError):  # one unreadable pattern must not hide the others
            agents.append(catalogue[name])
    return agents
