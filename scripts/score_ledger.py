#!/usr/bin/env python3
"""Keep a ledger through the six meetings of tests/cases/series with your own model, and score it against the answer.

Every session is cleaned between the weeks. After the third, the owner adds a task and a note in an editor.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

import fga

SERIES = Path(__file__).parents[1] / "tests" / "cases" / "series"
BY_HAND = "- [ ] **Ines:** Oil the stage door. Due: 2026-03-31.\n  - The key is in the office.\n"
ADDED = {"kind": "task", "match": "oil the stage door", "status": "open", "owner": "Ines", "due_date": "2026-03-31"}


def keep(ledger: Path, timeout: float) -> None:
    store = ledger.parent / "cache"
    for week, meeting in enumerate(sorted(SERIES.glob("*.txt")), 1):
        fga.analyze(meeting, ledger=ledger, cache_dir=store, engine="fabric", timeout=timeout)
        subprocess.run([sys.executable, "-m", "fga", "session", "clean", "-q", "--days=0", "--cache-dir", store])
        if week == 3:
            ledger.write_text(ledger.read_text().replace("## Tasks\n\n", f"## Tasks\n\n{BY_HAND}"))


def fault(wanted: dict, found: list[fga.Item]) -> str:
    if len(found) != 1:
        return "doubled" if found else "missing"
    [item] = found
    got = {"status": item.status, "owner": item.owner and item.owner.split()[0], "due_date": item.due_date}
    return ", ".join(f"{name} is {value}, not {wanted[name]}" for name, value in got.items() if value != wanted[name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ledger", type=Path, help="the file to write. If it is there, it is only scored")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for each call")
    arguments = parser.parse_args()
    if not arguments.ledger.exists():
        keep(arguments.ledger, arguments.timeout)

    items = fga.list_tasks(arguments.ledger, all=True)
    answer, matched, right = [*json.loads((SERIES / "answer.json").read_text()), ADDED], set(), 0
    for wanted in answer:
        found = [each for each in items if each.kind == wanted["kind"] and re.search(wanted["match"], each.text, re.I)]
        matched.update(found)
        if problem := fault(wanted, found):
            print(f"{wanted.get('about', wanted['match'])}: {problem}. {' | '.join(map(str, found))}")
        right += not problem
    for item in set(items) - matched:
        print(f"Not in the answer: {item.kind}, {item.status}: {item}")
    print(f"{right} of {len(answer)} items have the right status, owner and date.")


if __name__ == "__main__":
    main()
