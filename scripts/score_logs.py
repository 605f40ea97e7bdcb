#!/usr/bin/env python3
"""Score the digest of each NAME.log in a folder against NAME.events, which gives each line's kind of event.

A kind is present if the digest's list of events cites a line of that kind.
"""

import argparse
from pathlib import Path

from fga.readers import read
from fga.sources import cut


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of .log and .events files, such as Loghub's")
    paths = sorted(parser.parse_args().folder.glob("*.events"))
    if not paths:
        parser.error("that folder has no .events files")
    for path in paths:
        labels, log = path.read_text().split(), path.with_suffix(".log")
        source = read(log)
        cited = [each.lines for each in cut(source) if source.kind != "log" or each.headings == ("Events",)]
        present = {label for first, last in cited for label in labels[first - 1 : last]}
        size = len(source.text.encode()) / log.stat().st_size
        share = len(present) / len(set(labels))
        print(f"{path.stem:14} size {size:.3f}  kinds present {len(present):3} of {len(set(labels)):3} ({share:.0%})")


if __name__ == "__main__":
    main()
