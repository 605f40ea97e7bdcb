#!/usr/bin/env python3
"""Write docs/commands.md from `fga --help`. With --check, fail if it is out of date."""

import sys
from pathlib import Path

from typer.main import get_command

from fga.cli.app import load_app

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
INTRO = """# Commands

Generated from `--help` by `scripts/command_reference.py`.

Results go to stdout, and progress to stderr. `fga --install-completion` sets up shell completion.

| Exit code | Meaning |
|---|---|
| 0 | Done |
| 1 | Failed |
| 2 | Bad usage or input |
| 3 | Partial: a report exists, but a step failed or a document was skipped |
| 130 | Interrupted |
"""


def sections(command, parent=None):
    context = command.context_class(command, parent, info_name=command.name or "fga", terminal_width=110)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for each in getattr(command, "commands", {}).values():
        yield from sections(each, context)


def main():
    page = "\n".join([INTRO, *sections(get_command(load_app()))])
    if "--check" not in sys.argv:
        PAGE.write_text(page, "utf-8")
    elif PAGE.read_text("utf-8") != page:
        sys.exit("docs/commands.md is out of date. Run scripts/command_reference.py.")


if __name__ == "__main__":
    main()
