"""--help in sections, so that a newcomer sees the few options that matter first."""

from typing import Any

from typer.core import TyperCommand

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
