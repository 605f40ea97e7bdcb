"""Everything that a program can rely on, one fact a line: the API, the commands, their JSON and the MCP tools."""

import asyncio
import dataclasses
import inspect
import json
import re
import typing

from mcp import Client, StdioServerParameters
from typer.main import get_command

import fga
from fga.cli.app import load_app
from fga.settings import SETTINGS

_FREE_KEYS = {"outputs", "agents", "settings"}
"""Objects whose keys are data, such as agents' names."""
_COMMANDS = [
    "analyze notes.md --name=one",
    "analyze notes.md --no-save",
    "analyze notes.md --dry-run",
    "ask Who?",
    "run",
    "session view",
    "session stats",
    "session status",
    "session verify",
    "session replay",
    "session export -o a.tar.gz",
    "session branch --name=two",
    "session diff one two",
    "session merge one two",
    "session use two",
    "session replay --live",
    "session import a.tar.gz",
    "session create notes.md",
    "session list",
    "session clean --days=0 --dry-run",
    "analyze notes.md absent.md",
    "agents",
    "agents key_points",
    "doctor",
    "analyze notes.md --name=three --ledger=team.md --date=2026-03-02",
    "findings",
    "search deploy",
    "search deploy --in notes.md",
    "session pin",
    "check recap.md notes.md",
    "tasks add Paint --due=2026-03-06",
    "tasks",
]


def python_api():
    for name in fga.__all__:
        yield f"fga.{name}"
        value = getattr(fga, name)
        if callable(value):
            yield from _arguments(f"fga.{name}", value)
        if inspect.isclass(value):
            yield from (
                f"fga.{name} is a {base.__name__}" for base in value.__mro__[1:] if base.__name__ in fga.__all__
            )
            fields = [field.name for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
            for member in {*fields, *getattr(value, "model_fields", ()), *vars(value)}:
                if not member.startswith(("_", "model_")):
                    yield f"fga.{name}.{member}"
                    if inspect.isfunction(method := vars(value).get(member)):
                        yield from _arguments(f"fga.{name}.{member}", method)
    yield from (f"setting {name}" for name in SETTINGS)


def _arguments(name, function):
    if inspect.isclass(function) and issubclass(function, str):  # an enumeration's are Python's own
        return
    parameters = inspect.signature(function).parameters.values()
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    yield f"{name} requires ({', '.join(each.name for each in named if each.default is each.empty)})"
    for position, each in enumerate(named):
        yield f"{name}({each.name}=)" + (f" at {position}" if each.kind != each.KEYWORD_ONLY else "")
    for each in parameters:
        if each.kind == each.VAR_KEYWORD and (unpacked := typing.get_args(each.annotation)):
            yield from (f"{name}({key}=)" for key in unpacked[0].__annotations__)


def commands(command=None, path="fga"):
    command = command or get_command(load_app())
    yield f"$ {path} requires ({', '.join(each.name for each in command.params if each.required)})"
    yield from (f"$ {path} {spelling}" for each in command.params for spelling in each.opts)
    shown = command.get_help(command.context_class(command, info_name=path))
    for flag, choices in re.findall(r"(--[\w-]+) [<\[](\w+(?:\|\w+)+)", shown):
        yield from (f"$ {path} {flag} {choice}" for choice in choices.split("|"))
    for name, each in getattr(command, "commands", {}).items():
        yield from commands(each, f"{path} {name}")


def json_output(machine):
    machine.write("recap.md", "The deploy account was used on 31 February 2019.")
    for command in _COMMANDS:
        for line in machine.run(*command.split(), "--json", code=None).stdout.splitlines():
            yield from _keys(f"json {command}: ", json.loads(line))


def _keys(path, value):
    if isinstance(value, list):
        for item in value:
            yield from _keys(f"{path}[]", item)
    elif isinstance(value, dict):
        for key, item in value.items():
            key = "*" if path.rpartition(".")[2] in _FREE_KEYS else key
            yield f"{path}.{key}"
            yield from _keys(f"{path}.{key}", item)


def mcp_tools(machine):
    async def listed():
        async with Client(StdioServerParameters(command=machine.program, args=["mcp"], env=machine.env)) as client:
            return (await client.list_tools()).tools

    for tool in asyncio.run(listed()):
        yield f"mcp {tool.name} requires ({', '.join(tool.input_schema.get('required', ()))})"
        yield from (f"mcp {tool.name}({name}=)" for name in tool.input_schema["properties"])
        for title, shape in {"result": tool.output_schema, **tool.output_schema.get("$defs", {})}.items():
            yield from (f"mcp {tool.name} gives {title}.{key}" for key in shape.get("properties", ()))
