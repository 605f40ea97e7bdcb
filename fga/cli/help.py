"""--help in sections, so that a newcomer sees the few options that matter first, and a pointer for a first guess."""

import os
import shlex
from typing import Any

from typer.core import TyperCommand, TyperGroup

from fga.text import printable

_SECTIONS = {
    "Reading the input": ("video", "page", "date", "every_line", "encoding", "extractor"),
    "Agents and the report": ("since", "combine", "language", "agents", "workflow", "variables", "outline", "full"),
    "The check": ("check", "check_model"),
    "Privacy and cost": ("mask", "max_cost", "max_total_tokens", "no_save", "no_cache"),
    "The model's limits": ("context_tokens", "jobs", "rpm", "tpm", "timeout", "retries"),
    "Less often needed": ("strategy", "parts", "vendor", "engine", "name", "quiet", "cache_dir", "debug", "help"),
}
_SHORT = 10
"""A command with no more options than this needs no sections."""


class GuidingGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args and args[0] in ("-l", "--listpatterns") and not ctx.resilient_parsing:
            ctx.fail(f"No such option: {args[0]}. `fga agents` lists the patterns.")
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name = args[0]
        if name not in self.commands and (os.path.exists(name) or "." in name) and not ctx.resilient_parsing:
            ctx.fail(printable(f"No such command '{name}'. To analyze it: fga analyze {shlex.join(args)}"))
        return super().resolve_command(ctx, args)


class SectionedCommand(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        parameters = self.get_params(ctx)
        section_of = {name: title for title, names in _SECTIONS.items() for name in names}
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in ("Arguments", "Options", *_SECTIONS)}
        for parameter in parameters:
            if not (record := parameter.get_help_record(ctx)):
                continue
            if parameter.param_type_name == "argument":
                sections["Arguments"].append((record[0].partition(" <")[0], record[1]))
            else:
                title = section_of.get(parameter.name or "") if len(parameters) > _SHORT else None
                sections[title or "Options"].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records, col_max=22)
