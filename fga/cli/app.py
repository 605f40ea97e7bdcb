"""The command tree, the options that commands share, and the one place where an error becomes a message."""

import errno
import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from importlib import import_module
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, Literal, get_origin

import typer
from typer import Argument, Option
from typer.core import TyperCommand, TyperGroup
from typer.main import get_group

from fga.cli.terminal import note, say, say_json
from fga.errors import FgaError
from fga.settings import SETTINGS
from fga.store.names import id_of
from fga.store.store import Store
from fga.text import printable
from fga.version import __version__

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
COMMANDS = {
    "analyze": ("Analyze documents and print the report.", "analysis"),
    "run": ("Run agents in an existing session, or finish it.", "analysis"),
    "check": ("Check someone else's summary against its sources.", "analysis"),
    "pattern": ("Run one fabric pattern, at any length.", "pattern"),
    "ask": ("Ask about files or a session, and get a checked answer.", "asking"),
    "search": ("Find words in every session's input and findings, or in files.", "asking"),
    "findings": ("List a session's tasks, decisions and other findings.", "asking"),
    "tasks": ("List and correct a ledger's open tasks and questions.", "tasks"),
    "agents": ("Find an agent: built in, your own, or a fabric pattern.", "tools"),
    "doctor": ("Check fabric, its model and the store, and say how to mend each.", "tools"),
    "mcp": ("Serve fga to a chat assistant, over stdio.", "tools"),
    "session": ("Look at, share, keep and clean sessions.", "store", "sessions"),
}
"""What --help says of each, and the modules that register it as they are imported."""
_QUICK = {"list", "status", "pin", "unpin", "clean"}
"""The session commands of the first module, which opens no session and so imports little."""


def load_app(modules: Sequence[str] = ()) -> typer.Typer:
    """With the commands of these modules, or else with all."""
    for module in modules or [each for _, *own in COMMANDS.values() for each in own]:
        import_module(f"fga.cli.{module}")
    return app


class SectionedCommand(TyperCommand):
    """--help in sections, so that a newcomer sees the few options that matter first."""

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


class LazyGroup(TyperGroup):
    """Imports only the command that is run, to start quickly. It also points a wrong first guess onwards."""

    def __init__(self, *, commands: dict[str, Any], **details: Any) -> None:
        stand_ins = {name: TyperCommand(name, help=summary) for name, (summary, *_) in COMMANDS.items()}
        super().__init__(commands=stand_ins | commands, **details)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args and args[0] in ("-l", "--listpatterns") and not ctx.resilient_parsing:
            ctx.fail(f"No such option: {args[0]}. `fga agents` lists the patterns.")
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (name := args[0]) in COMMANDS:
            _, *modules = COMMANDS[name]
            needed = modules[:1] if _QUICK.intersection(args[1:2]) else modules
            self.commands.update(get_group(load_app(needed)).commands)
        elif (os.path.exists(name) or "." in name) and not ctx.resilient_parsing:
            ctx.fail(printable(f"No such command '{name}'. To analyze it: fga analyze {shlex.join(args)}"))
        return super().resolve_command(ctx, args)


app = typer.Typer(
    cls=LazyGroup,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
session_app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help=COMMANDS["session"][0])
app.add_typer(session_app, name="session")


def _complete_session(incomplete: str) -> list[str]:
    refs = (each for name in Store.nearest().session_names() for each in (id_of(name), name))
    return [each for each in refs if each.startswith(incomplete)]


def _complete_agent(incomplete: str) -> list[str]:
    from fga.analysis.request import load_catalogue

    return [name for name in load_catalogue({}).names() if name.startswith(incomplete)]


def ref_argument(help: str) -> Any:
    return Argument(metavar="REF", help=help, autocompletion=_complete_session)


def agent_parameter(kind: Callable[..., Any], *names: str, **details: str) -> Any:
    return kind(*names, **details, autocompletion=_complete_agent)


_REF_HELP = "A session's name, id or label, or a unique prefix. By default FGA_SESSION, else the current one."
Ref = Annotated[str | None, ref_argument(_REF_HELP)]
SessionOption = Annotated[
    str | None, Option("--session", "-s", metavar="REF", help=_REF_HELP, autocompletion=_complete_session)
]
Everywhere = Annotated[bool, Option("--everywhere", help="In every store that you have used.")]
Format = Annotated[Literal["table", "markdown", "csv"], Option(help="How to print them.")]

_LIMITS = ("context_tokens", "jobs", "rpm", "tpm", "timeout", "retries", "max_cost", "max_total_tokens")
CALLS = ("model", "vendor", "mask", *_LIMITS, "engine", "no_cache")
CHECK = ("check", "check_model")
PLAN = ("full", "outline", "language", "strategy", "variables", "parts")
INPUT = ("name", "every_line", "extractor", "encoding")
_NOT_SETTINGS = {
    "workflow": Annotated[Path | None, Option(metavar="FILE", help="Agents and settings, in JSON or TOML.")],
    "quiet": Annotated[bool, Option("--quiet", "-q", help="Leave out the progress.")],
    "json": Annotated[bool, Option("--json", help="Print JSON.")],
    "debug": Annotated[bool, Option("--debug", help="Show the traceback of an error.")],
}


def _option(name: str) -> Parameter:
    """A shared option. That of a setting is as `Settings` declares it."""
    annotation: Any = _NOT_SETTINGS.get(name)
    if setting := SETTINGS.get(name):
        kind: Any = list[str] if get_origin(setting.type) in (tuple, dict) else setting.type
        spellings = setting.metadata["flags"] or [f"--{name.replace('_', '-')}"]
        details = {key: setting.metadata[key] for key in ("help", "metavar")}
        completion = _complete_agent if name == "agents" else None
        annotation = Annotated[kind | None, Option(*spellings, **details, autocompletion=completion)]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


@dataclass(frozen=True)
class Shared:
    """The shared options that were given. `flags` go to the library as settings."""

    flags: dict[str, Any]
    json: bool
    quiet: bool = False

    def show(self, value: object, text: str) -> None:
        self.exit_if_json(value)
        say(text)

    def exit_if_json(self, value: object, code: int = 0) -> None:
        """With --json, the value is the whole result. What follows this call is for people."""
        if self.json:
            say_json(value)
            raise typer.Exit(code)

    @property
    def store(self) -> Store:
        return Store.nearest(self.flags.get("cache_dir"))


def command(group: typer.Typer, *options: str, name: str | None = None, **context: bool) -> Callable[..., Any]:
    """Register a function whose first parameter is `Shared`, with these options. It may return an exit code.

    With "" for its name, it is the group's own command.
    """
    options = (*options, "json", "cache_dir", "debug")

    def register(function: Callable[..., int | None]) -> Callable[..., int | None]:
        @wraps(function)
        def run(**arguments: Any) -> None:
            given = {key: value for key in options if (value := arguments.pop(key)) is not None and value is not False}
            json, quiet = given.pop("json", False), given.pop("quiet", False)
            debug = given.pop("debug", False) or os.environ.get("FGA_DEBUG")
            try:
                code = function(Shared(given, json, quiet), **arguments)
            except KeyboardInterrupt:
                note("fga: interrupted. Finished calls are kept, and `fga run` carries on from them.")
                code = 130
            except Exception as error:
                if debug or isinstance(error, BrokenPipeError | typer.Exit):
                    raise
                note(f"fga: {_explanation(error)}")
                code = error.exit_code if isinstance(error, FgaError) else 1
            if code:
                raise typer.Exit(code)

        parameters = [*list(signature(function).parameters.values())[1:], *map(_option, options)]
        run.__dict__["__signature__"] = signature(function).replace(parameters=parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        if name == "":
            group.callback(invoke_without_command=True)(run)
        else:
            group.command(name, cls=SectionedCommand, context_settings=context)(run)
        return function

    return register


def _explanation(error: Exception) -> str:
    if isinstance(error, FgaError):
        return str(error)
    if not isinstance(error, OSError):
        return f"unexpected {type(error).__name__}: {error}. Please report it, with the output of --debug."
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    hint = "Free some space, then `fga run` carries on." if is_full else "Check the path and its permissions."
    return f"{error.filename or 'a file'}: {error.strerror or error}. {hint}"


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"fga {__version__}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
    cache_dir: Annotated[Path | None, Option(hidden=True)] = None,
    debug: Annotated[bool, Option("--debug", hidden=True)] = False,
) -> None:
    """Turn a long, messy text into a report that you can check.

    \b
      fga analyze meeting.vtt           a short report, every finding checked
      fga check recap.md meeting.vtt    what someone else's summary gets wrong
      fga ask "Who pays?"               a follow-up question
      fga -p summarize < notes.txt      any fabric pattern, at any length
    """
    # Every command takes these two, and people write them before its name as well.
    if cache_dir:
        os.environ["FGA_CACHE_DIR"] = str(cache_dir)
    if debug:
        os.environ["FGA_DEBUG"] = "1"
