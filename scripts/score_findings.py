#!/usr/bin/env python3
"""Measure the rules, the narrowing of citations, and citing by match.

Reports are taken as true. Each finding is then changed in one figure or quoted word, and checked again.
QMSum's answers serve twice: cited to their labelled spans as further true findings, and uncited for matching.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from score_topics import transcript

from fga.checks.checker import Checker
from fga.readers import from_text, read
from fga.replies.writing import literal
from fga.text.sentences import sentences

ADVICE = re.compile(r"(?i)#+ (recommendations|narrowed questions|untidy|defen)")


def changes(line: str, chance: random.Random) -> Iterator[tuple[str, str]]:
    """Each way to make a line false by one change, and the kind of that change."""
    text = re.sub(r"\[[^\]]*\](?:\([^)]*\))?|^\d+\. ", lambda part: "\0" * len(part[0]), line)

    def put(found: re.Match, new: str, group: int = 0) -> str:
        return line[: found.start(group)] + new + line[found.end(group) :]

    for found in re.finditer(r"\d+", text):
        yield "figure", put(found, str(int(found[0]) + chance.randint(2, 9)).zfill(len(found[0])))
    for found in re.finditer(r'"[^"]*?([a-z]{4,})[^"]*"', text):
        if text.count('"', 0, found.start()) % 2 == 0:
            yield "quoted word", put(found, chance.choice(["never", "cheap", "purple", "always"]), 1)


def score_reports(folder: Path, verbose: bool) -> None:
    chance = random.Random(1)
    true, quotes, citations = [], [], Counter()
    tried, caught = Counter(), Counter()
    for path in sorted(folder.glob("*.md")):
        report = path.read_text().partition("\n## Coverage")[0]
        if not (title := re.match(r"# Report on (.+)", report)):
            continue
        source = read(folder / title[1], name=title[1])
        checker = Checker([source])
        heading = ""
        for line in report.split("\n"):
            heading = line if line.startswith("#") else heading
            if f"[{source.name}" not in line:
                continue
            document = checker.read(f"{heading}\n\n{line}", "scored")
            true += document.findings
            quotes += [len(each.quote.split()) for finding in document.findings for each in finding.evidence]
            citations.update(before=line.count(f"[{source.name}"), after=document.markdown().count(f"[{source.name}"))
            flags = [finding.problems for finding in document.findings if finding.problems]
            if flags and verbose:
                print("FLAGGED", flags, line)
            for kind, changed in changes(line, chance) if not flags else ():
                kind = "in advice" if ADVICE.match(heading) and kind != "quoted word" else kind
                is_caught = any(each.problems for each in checker.read(f"{heading}\n\n{changed}", "scored").findings)
                tried[kind] += 1
                caught[kind] += is_caught
                if verbose and not is_caught and kind != "in advice":
                    at = next(
                        index for index, pair in enumerate(zip(line, changed, strict=False)) if pair[0] != pair[1]
                    )
                    print("MISSED", kind, "|", line[max(at - 50, 0) : at + 30], "->", changed[at : at + 20])
    whole = [sum(len(each.quote.split()) for each in finding.evidence) for finding in true]
    print(f"Reports: {share(sum(each.check == 'flagged' for each in true), len(true))} of true findings flagged")
    print(f"  median words: {median(quotes)} in a quote, {median(whole)} in all of a finding's quotes")
    print(f"  citations: {citations['before']} before, {citations['after']} after")
    for kind in sorted(tried):
        print(f"  changed {kind}: {share(caught[kind], tried[kind])} flagged")
    outside = caught.total() - caught["in advice"], tried.total() - tried["in advice"]
    print(f"  all changes: {share(caught.total(), tried.total())}; outside advice: {share(*outside)}")


def score_meetings(folder: Path, verbose: bool) -> None:
    count = Counter()
    chance = random.Random(1)
    meetings = {path: json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))}
    for path, meeting in meetings.items():
        checker = Checker([from_text(transcript(meeting), "meeting")])
        # The parliamentary committees have names in lower case, and nothing in common with the other meetings.
        for other in [other for each, other in meetings.items() if each.name[0].isupper() != path.name[0].isupper()][
            :1
        ]:
            unrelated = [line for query in other["specific_query_list"] for line in sentences(query["answer"])]
            findings = checker.read("\n".join(f"- {literal(line)}" for line in unrelated), "scored").findings
            count.update(unrelated=len(findings), unrelated_cited=sum(bool(each.evidence) for each in findings))
        for query in meeting["specific_query_list"]:
            spans = [(int(first) + 1, int(last) + 1) for first, last in query["relevant_text_span"]]
            places = " ".join(f"[meeting:{first}-{last}]" for first, last in spans)
            for sentence in sentences(query["answer"]):
                for finding in checker.read(f"- {literal(sentence)}", "scored").findings:
                    inside = [any(first <= each.lines[0] <= last for first, last in spans) for each in finding.evidence]
                    count.update(
                        sentences=1, cited=bool(inside), inside=any(inside[:1]), all_inside=bool(inside) and all(inside)
                    )
                    count.update(flagged_uncited=finding.check == "flagged")
                for finding in checker.read(f"- {literal(sentence)} {places}", "scored").findings:
                    count.update(flagged=finding.check == "flagged")
                    if verbose and finding.problems:
                        print("FLAGGED", path.stem, places, finding.problems, sentence)
                    for kind, changed in changes(sentence, chance) if not finding.problems else ():
                        again = checker.read(f"- {literal(changed)} {places}", "scored").findings
                        count.update({kind: 1, f"{kind} caught": any(each.problems for each in again)})
    total = count["sentences"]
    print(f"QMSum: {share(count['cited'], total)} of answer sentences cited by match")
    print(f"  inside the labelled span: {share(count['inside'], count['cited'])} by the first quote, ", end="")
    print(f"{share(count['all_inside'], count['cited'])} by all")
    print(f"  flagged when cited to the span: {share(count['flagged'], total)}")
    print(f"  flagged when not cited: {share(count['flagged_uncited'], total)}")
    print(f"  cited though from an unrelated meeting: {share(count['unrelated_cited'], count['unrelated'])}")
    for kind in ("figure", "quoted word"):
        print(f"  changed {kind}, cited to the whole span: {share(count[f'{kind} caught'], count[kind])} flagged")


def share(part: int, whole: int) -> str:
    return f"{part / max(whole, 1):.1%} ({part} of {whole})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qmsum", type=Path, help="a folder of QMSum .json files")
    parser.add_argument("reports", type=Path, help="a folder of reports, each with the source that its title names")
    parser.add_argument("--verbose", action="store_true", help="print each false flag and each miss")
    arguments = parser.parse_args()
    if not any(arguments.reports.glob("*.md")):
        parser.error(f"{arguments.reports} has no .md files")
    score_reports(arguments.reports, arguments.verbose)
    score_meetings(arguments.qmsum, arguments.verbose)


if __name__ == "__main__":
    main()
