#!/usr/bin/env python3
"""Compare fga's report with one plain call of the best-fitting stock pattern, on your own fabric set-up.

    scripts/evaluate.py meeting.txt:summarize_meeting outage.md:analyze_incident --keep results/

Fabric's default model writes both. It also lists each document's reference facts before it has seen either
report, and judges the pair blind: in a seeded order, with citations and whatever names fga taken out.

With --labels, a JSON file that has the `decisions` and `actions` of each document under its stem, as AMI's annotators
wrote them down, the model also says which of those each report states.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fga

FACTS = """List the facts that a reader of a summary of this document would most need, at most 15, the most important
first. Each is one sentence that can be checked against the document. Reply with a numbered list and nothing else.

<document>
{document}
</document>"""
JUDGE = """Two reports were written on one document, for a busy reader who will not see the document. Judge them.

For each report, give the numbers of the reference facts that it states in substance, and quote each claim in it \
that the
document does not support. Advice that is plainly the report's own is no such claim. Then say which report that reader
would rather have, weighing accuracy, coverage, clarity and the time that it takes to read.

Reply with JSON alone:
{{"A": {{"facts": [1], "unsupported": []}}, "B": {{"facts": [1], "unsupported": []}}, "prefer": "A", "why": "..."}}

<document>
{document}
</document>

<reference_facts>
{facts}
</reference_facts>

<report_A>
{A}
</report_A>

<report_B>
{B}
</report_B>"""

RECALL = """People who watched a meeting wrote down these items. Say which of them each report states in substance,
in any words and under any heading. Reply with JSON alone: {{"A": [1, 2], "B": [2]}}

<items>
{items}
</items>

<report_A>
{A}
</report_A>

<report_B>
{B}
</report_B>"""
KINDS = "decisions", "actions"


class Evaluation:
    def __init__(self, folder: Path, timeout: float, labels: dict) -> None:
        self._labels = labels
        self._folder = folder
        self._timeout = timeout
        self._fabric = shutil.which("fabric") or shutil.which("fabric-ai") or "fabric"
        self._as_it_is = folder / "as-it-is.md"
        self._as_it_is.write_text("{{input}}")

    def compare(self, case: str) -> dict:
        name, _, pattern = case.rpartition(":")
        path = Path(name)
        document = path.read_text()
        with ThreadPoolExecutor() as pool:
            facts = pool.submit(self._ask, FACTS.format(document=document))
            plain = pool.submit(self._ask, document, pattern)
            ours = fga.analyze(path, cache_dir=self._folder, no_cache=True, engine="fabric", timeout=self._timeout)
        reports = {"fga": disguised(ours.text, path.name), "plain": plain.result()}
        letters = dict(zip(random.Random(path.name).sample("AB", 2), reports, strict=True))
        shown = {letter: reports[who] for letter, who in letters.items()}
        with ThreadPoolExecutor() as pool:
            recall = pool.submit(self._recall, self._labels.get(path.stem, {}), shown, letters)
            verdict = self._json(JUDGE.format(document=document, facts=facts.result(), **shown))
        sent = sum(len(json.loads(call.read_text())["prompt"]) for call in ours.session.path.glob("calls/*.json"))
        row = {who: verdict[letter] | {"words": len(reports[who].split())} for letter, who in letters.items()} | {
            "document": path.name,
            "pattern": pattern,
            "words": len(document.split()),
            "facts": len(re.findall(r"(?m)^\d+\.", facts.result())),
            "preferred": letters[verdict["prefer"]],
            "why": verdict["why"],
            "recall": recall.result(),
            "calls": ours.usage.calls,
            "prompt_ratio": sent / (len(document) + len(fga.get_agent(pattern).pattern)),
        }
        (self._folder / f"{path.name}.fga.md").write_text(ours.text)
        (self._folder / f"{path.name}.plain.md").write_text(reports["plain"])
        (self._folder / f"{path.name}.json").write_text(json.dumps(row, indent=2))
        return row

    def _recall(self, labels: dict, shown: dict, letters: dict) -> dict:
        """For each kind, how many items there are, and how many of them each report has."""
        items = [(kind, item) for kind in KINDS for item in labels.get(kind, ())]
        listed = "\n".join(f"{number}. {item}" for number, (_, item) in enumerate(items, 1))
        stated = self._json(RECALL.format(items=listed, **shown)) if items else {}
        counts = {kind: Counter() for kind in KINDS}
        for number, (kind, _) in enumerate(items, 1):
            counts[kind].update(["all", *(who for letter, who in letters.items() if number in stated[letter])])
        return counts

    def _json(self, prompt: str) -> dict:
        reply = self._ask(prompt)
        return json.loads(reply[reply.index("{") : reply.rindex("}") + 1])

    def _ask(self, text: str, pattern: str | None = None) -> str:
        command = [self._fabric, "--raw", f"--pattern={pattern or self._as_it_is}"]
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=self._timeout, check=True)
        return done.stdout.strip()


def disguised(report: str, name: str) -> str:
    """The findings alone: no title, count of checks, citations or coverage."""
    body = report[report.index("\n## ") :].partition("\n## Coverage")[0].partition("\n***\n")[0]
    return re.sub(rf" ?\[{re.escape(name)}[: ][^\]]*\]", "", body).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+", metavar="FILE:PATTERN")
    parser.add_argument("--keep", type=Path, help="a folder for the reports and the verdicts")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for each call")
    parser.add_argument("--labels", type=Path, help="the decisions and actions of each document, as JSON")
    arguments = parser.parse_args()
    labels = json.loads(arguments.labels.read_text()) if arguments.labels else {}
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(arguments.cases)) as pool:
        folder = (arguments.keep or Path(scratch)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        rows = list(pool.map(Evaluation(folder, arguments.timeout, labels).compare, arguments.cases))

    print("| Document | Words | Stock pattern | Facts | Unsupported | Report's words | Calls | Prompt | Preferred |")
    print("|---" * 9 + "|")
    for row in rows:
        ours, plain = row["fga"], row["plain"]
        print(
            f"| {row['document']} | {row['words']:,} | {row['pattern']}"
            f" | {len(ours['facts'])} / {len(plain['facts'])} of {row['facts']}"
            f" | {len(ours['unsupported'])} / {len(plain['unsupported'])} | {ours['words']} / {plain['words']}"
            f" | {row['calls']} | {row['prompt_ratio']:.2f} | {row['preferred']} |"
        )
    covered = (sum(len(row[who]["facts"]) for row in rows) for who in ("fga", "plain"))
    preferred = sum(row["preferred"] == "fga" for row in rows)
    print(
        "\nEach pair is fga / plain. Facts covered: {} / {}.".format(*covered), f"fga won {preferred} of {len(rows)}."
    )
    for kind in KINDS if labels else ():
        count = sum((row["recall"][kind] for row in rows), Counter())
        print(f"Of {count['all']} labelled {kind}, fga states {count['fga']} and the plain call {count['plain']}.")


if __name__ == "__main__":
    main()
