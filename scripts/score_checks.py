#!/usr/bin/env python3
"""Score `fga check` on people's labels, through the real command and your own fabric set-up.

    scripts/score_checks.py summedits.jsonl --sample 4 -- --check-model MODEL
    scripts/score_checks.py diasumfact.jsonl --together

Each line of the file has a `source` and its `statements`, each with `text` and `supported`. A statement counts as
flagged if any finding in it is. Arguments after `--` go to `fga check`.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def sampled(row: dict, count: int | None) -> list[dict]:
    """As many true ones as false ones, by a seeded draw."""
    if not count:
        return row["statements"]
    shuffled = random.Random(row["source"]).sample(row["statements"], len(row["statements"]))
    return [
        each for label in (True, False) for each in [one for one in shuffled if one["supported"] == label][: count // 2]
    ]


def checked(source: str, statements: list[dict], flags: list[str]) -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "source.txt").write_text(source)
        command = [sys.executable, "-m", "fga", "check", "-", "source.txt", "--json", "--no-save", *flags]
        summary = "\n\n".join(each["text"] for each in statements)
        done = subprocess.run(command, input=summary, cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 4):
        sys.exit(done.stderr)
    result = json.loads(done.stdout)
    flagged = [each for each in result["findings"] if each["check"] == "flagged"]
    rows = []
    for statement in statements:
        own = [each for each in flagged if len(statements) == 1 or letters(each["text"]) in letters(statement["text"])]
        rows.append(
            statement | {"problems": [why for each in own for why in each["problems"]], "by": result["checked_by"]}
        )
    return rows


def letters(text: str) -> str:
    return re.sub(r"\W", "", text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("flags", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("--sample", type=int, metavar="N", help="take this many statements of each source")
    parser.add_argument("--together", action="store_true", help="one call for a source: not for near copies")
    parser.add_argument("--jobs", type=int, default=4, help="commands at a time")
    parser.add_argument("--verbose", action="store_true", help="print each disagreement")
    arguments = parser.parse_intermixed_args()
    calls = []
    for row in map(json.loads, arguments.file.read_text().splitlines()):
        chosen = sampled(row, arguments.sample)
        calls += [(row["source"], group) for group in ([chosen] if arguments.together else [[each] for each in chosen])]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        rows = [row for each in pool.map(lambda call: checked(*call, arguments.flags), calls) for row in each]

    for row in rows if arguments.verbose else ():
        if row["supported"] == bool(row["problems"]):
            print("FLAGGED" if row["supported"] else "MISSED", row["text"], row["problems"])
    passed = [not row["problems"] for row in rows if row["supported"]]
    caught = [bool(row["problems"]) for row in rows if not row["supported"]]
    print(f"Balanced accuracy: {(sum(passed) / len(passed) + sum(caught) / len(caught)) / 2:.1%}")
    print(f"True and passed: {sum(passed)} of {len(passed)}. False and flagged: {sum(caught)} of {len(caught)}.")
    print(f"Judged by a model that passed its controls: {sum(row['by'] == 'model' for row in rows)} of {len(rows)}.")


if __name__ == "__main__":
    main()
