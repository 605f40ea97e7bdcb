#!/usr/bin/env python3
"""Score the lexical extractor against the topic labels of a folder of QMSum meetings.

Pk is the share of pairs of turns, half a mean segment apart, on which the extractor and the labels
disagree about whether the topic has changed. Lower is better.
"""

import argparse
import json
import re
from itertools import accumulate
from pathlib import Path
from statistics import mean

import fga


def transcript(meeting: dict) -> str:
    """One turn a line, without markers such as {vocalsound}."""
    turns = ((turn["speaker"], re.sub(r"\{\w+\}", "", turn["content"])) for turn in meeting["meeting_transcripts"])
    return "\n".join(f"{speaker}: {' '.join(content.split())}" for speaker, content in turns)


def pk(labelled: set[int], found: set[int], turns: int) -> float:
    """Both sets hold the turns at which a segment starts."""
    width = max(1, round(turns / len(labelled) / 2))
    ours, theirs = (list(accumulate(turn in starts for turn in range(turns))) for starts in (found, labelled))
    return mean(
        (ours[turn] == ours[turn + width]) != (theirs[turn] == theirs[turn + width]) for turn in range(turns - width)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of QMSum .json files")
    parser.add_argument("--held-out", action="store_true", help="only every second meeting: those not tuned on")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.json"))
    paths = paths[1::2] if arguments.held_out else paths
    if not paths:
        parser.error("that folder has no .json files")
    rows = []
    for path in paths:
        meeting = json.loads(path.read_bytes())
        labelled = {0} | {int(first) for topic in meeting["topic_list"] for first, _ in topic["relevant_text_span"]}
        plan = fga.analyze(text=transcript(meeting), dry_run=True, engine="offline")
        found = {first - 1 for dimension in plan.dimensions for first, _ in dimension.lines}
        turns = len(meeting["meeting_transcripts"])
        rows.append((pk(labelled, found, turns), pk(labelled, {0}, turns), len(found), len(labelled)))
        print(f"{path.stem:14} Pk {rows[-1][0]:.3f}  segments {len(found):3}  labelled {len(labelled):3}")
    scores, unsplit, ours, theirs = zip(*rows, strict=True)
    print(f"\nMean Pk {mean(scores):.3f} over {len(rows)} meetings (no split at all: {mean(unsplit):.3f})")
    print(f"Segments: {sum(ours) / sum(theirs):.2f} times the labelled number")


if __name__ == "__main__":
    main()
