"""Answer calls by running fabric. docs/fabric.md lists the behaviours that each choice here answers."""

import asyncio
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

import orjson

from fga.agents import EXTRACTOR
from fga.checks.verdicts import CHECKER
from fga.engines.base import DEFAULT_CONTEXT_TOKENS, Call, Engine, Model, Reply, TransientError
from fga.engines.fabric import printed, processes, vendors
from fga.engines.fabric.fetching import environment_in, without_a_model
from fga.engines.fabric.home import INSTALL_HINT, FabricHome, folder
from fga.engines.fabric.printed import surely_not_thinking, without_thinking
from fga.engines.fabric.sessions import CONFIG, PASS_THROUGH, write_session
from fga.errors import FgaError
from fga.text import printable, regex, shorten, tokens

OLDEST_VERSION = "v1.4.261"

_OLDEST_STREAMING = "v1.4.380"
"""An older one may have no --show-metadata, and print its errors as if they were the reply."""
_TOKEN_COUNT = regex(r"\n\[Metadata\].*\n")
_LONGEST_SILENCE = 10
_THINKING_TOKENS = {"low": 1024, "medium": 2048, "high": 4096}
_CORES = os.cpu_count() or 1
_CALL_COST = 0.12
"""Processor seconds that one call takes, in fga and in fabric together."""
_NOT_PASSED_ON = {"stream", "pattern", "model", "vendor", "modelContextLength", "notification", "notificationCommand"}


class FabricEngine(Engine):
    name = "fabric"

    def __init__(self, binary: str, home: FabricHome, options: Mapping[str, object]) -> None:
        """`options` are the model options that fga was given, which beat those of config.yaml."""
        self.binary = binary
        self._home = home
        self._given = {key.replace("model_context_length", "modelContextLength"): options[key] for key in options}
        self._needs_pattern = Path(binary).stem != "fabric"
        """Under another name, such as fabric-ai, it takes that name for the pattern if it is given none."""
        self._running = 0
        self._last_launch = 0.0
        self._described = cache(self._describe)
        self._listing = cache(lambda: vendors.parse_listing(self._ask("--listmodels")))
        self.problems: dict[str, FgaError] = {}
        """Why Ollama did not describe a model, by its name. Replies in the cache need no server."""
        if not (folder() / ".env").is_file():
            missing = f"fabric is installed but not set up: {folder() / '.env'} is missing."
            raise self._named(FgaError(missing, "Run `fabric --setup`, or use --engine offline."))

    @cached_property
    def version(self) -> str:
        output = self._ask("--version").strip()
        if not (version := re.search(r"^v?\d+\.\d+\.\d+\S*$", output, re.MULTILINE)):
            said = f"`--version` gave '{shorten(printable(output), 120)}'"
            raise FgaError(f"{self.binary} is not a working fabric: {said}.", INSTALL_HINT)
        return version[0]

    @property
    def is_supported(self) -> bool:
        return _numbers(self.version) >= _numbers(OLDEST_VERSION)

    def resolve(self, model: str | None, vendor: str | None, pattern: str | None) -> Model:
        try:
            return self._described(*self._chosen(model, vendor, pattern))
        except FgaError as error:
            raise self._named(error) from None

    def _chosen(self, model: str | None, vendor: str | None, pattern: str | None) -> tuple[str, str]:
        saved, options = self._home.environment, self._home.options
        default_model, default_vendor = saved.get("DEFAULT_MODEL", ""), saved.get("DEFAULT_VENDOR", "")
        if not model:
            vendor = vendor or options.get("vendor")
            model = str(options.get("model") or saved.get(_model_variable(pattern or "")) or default_model)
        if "|" in model:
            vendor, _, model = model.partition("|")
        if model == default_model:
            vendor = vendor or default_vendor
        elif model:
            vendor, model = vendors.locate(model, vendor, self._listing())
        if not model or not vendor:
            raise FgaError("fabric has no default model.", "Run `fabric --setup`, or give --model and --vendor.")
        return model, vendor

    def _describe(self, name: str, vendor: str) -> Model:
        saved, options = self._home.environment, self._home.options | self._given
        is_ollama, is_local = vendor.casefold() == "ollama", vendors.is_local(vendor, name, saved)
        context = str(options.get("modelContextLength") or saved.get("DEFAULT_MODEL_CONTEXT_LENGTH", ""))
        usual = vendors.OLLAMA_CONTEXT_TOKENS if is_ollama else DEFAULT_CONTEXT_TOKENS
        thinking = str(options.get("thinking", "")).lower() if vendor.casefold() in ("anthropic", "openai") else ""
        model = Model(
            name,
            vendor,
            saved.get("LANGUAGE_OUTPUT", ""),
            self._config,
            int(context) if context.isdigit() and int(context) >= 1000 else usual,
            is_free=is_local,
            reply_tokens=vendors.reply_cap(vendor, saved),
            thinking_tokens=int(thinking) if thinking.isdecimal() else _THINKING_TOKENS.get(thinking, 0),
            cuts_silently=is_ollama or is_local,
        )
        try:
            return vendors.with_ollamas_limits(model, saved) if is_ollama else model
        except FgaError as error:
            self.problems[name] = self._named(error)
            return model

    def _named(self, error: FgaError) -> FgaError:
        """With advice that can be typed on this machine, where the program may be fabric-ai or off the PATH."""
        name = Path(self.binary).stem
        command = name if shutil.which(name) == self.binary else shlex.quote(self.binary)
        error.hint = error.hint.replace("`fabric ", f"`{command} ")
        return error

    async def answer(self, call: Call) -> str:
        # The version is asked for in any case: whatever else is called fabric must not get the user's text.
        if _numbers(self.version) < _numbers(_OLDEST_STREAMING) and call.listener:
            call = replace(call, listener=None)
        has_pattern, vendor = bool(call.template or self._needs_pattern), call.model.vendor.casefold()
        async with self._staggered():
            code, output, errors = await self._run(call, self._arguments(call, has_pattern=has_pattern))
        errors, counts = _TOKEN_COUNT.subn("", errors)
        if code and not has_pattern and "could not get pattern" in errors + output:
            self._needs_pattern = True  # a script has hidden its real name
            return await self.answer(call)
        if call.listener and output.strip() and (code or "Stream error" in errors):  # Anthropic's exits 0
            said = shorten(printable(self._home.redact(errors)), 200)
            raise TransientError(f"The reply broke off: {said}.", retries=1, billed=True)
        if call.listener and code and vendor == "lm studio":  # its stream crashes or hangs in place of an error
            return await self.answer(replace(call, listener=None))
        if code != 0:
            said = self._home.redact(f"{errors}\n{output}").strip()  # before v1.4.342 the error is on stdout
            raise self._named(printed.diagnose(printable(said) or f"fabric ended with status {code}", call.tokens))
        text = without_thinking(output)
        # Two replies are only searched for JSON, which some models leave inside their thinking.
        reply = Reply(output if call.agent in (EXTRACTOR, CHECKER) and "{" in output and "{" not in text else text)
        reply.thinking_tokens = tokens(output) - tokens(reply) or call.model.thinking_tokens
        reply.may_be_cut = bool(call.listener) and counts != vendors.COUNTS_IN_A_STREAM.get(vendor, 1)
        return reply

    @asynccontextmanager
    async def _staggered(self) -> AsyncIterator[None]:
        """Many calls started at once share the processors, finish together, and idle the server between waves."""
        self._running += 1
        try:
            if self._running > _CORES * 4:
                self._last_launch = max(self._last_launch + _CALL_COST / _CORES, monotonic())
                await asyncio.sleep(self._last_launch - monotonic())
            yield
        finally:
            self._running -= 1

    async def _run(self, call: Call, arguments: Sequence[str]) -> tuple[int | None, str, str]:
        def hear(output: str) -> None:
            if call.listener:
                silence.reschedule(None)
                call.listener(surely_not_thinking(output))

        if call.fabric_session:
            write_session(call.fabric_session, call.history)
        may_hang = call.listener and call.model.vendor.casefold() == "lm studio"
        with TemporaryDirectory(prefix="fga-") as scratch, suppress(TimeoutError):
            Path(scratch, PASS_THROUGH).write_text("{{input}}", "utf-8")
            Path(scratch, CONFIG).write_text(self._config, "utf-8")
            # A pattern's plugins read files from the working directory, and one pattern makes fabric write into it.
            folder = os.getcwd() if call.template not in (None, "create_coding_feature") else scratch
            command = [self.binary, f"--config={Path(scratch, CONFIG)}", *arguments]
            environment = environment_in(scratch) | _model_environment(call)
            async with asyncio.timeout(_LONGEST_SILENCE if may_hang else None) as silence:
                code, output, errors = await processes.run(command, _standard_input(call), folder, environment, hear)
            return code, output.replace(scratch, "."), errors.replace(scratch, ".")
        return 1, "", ""

    def _arguments(self, call: Call, *, has_pattern: bool) -> list[str]:
        # Ollama cuts a longer prompt without a word. The other vendors ignore this.
        arguments = [f"--modelContextLength={call.model.context}"]
        arguments += [f"--session={call.fabric_session}"] if call.fabric_session else []
        arguments += ["--stream", "--show-metadata"] if call.listener else []
        if not has_pattern:
            return arguments  # the prompt goes as the user's message
        arguments += [f"--pattern={call.template or './' + PASS_THROUGH}"]
        arguments += [f"--variable={name}:{value}" for name, value in call.variables.items()]
        # A pattern goes as a system message, which Anthropic drops after a history, and which some servers refuse.
        # --raw makes it the user's message, but costs these options on OpenAI-style vendors.
        is_tuned = {"temperature", "topp", "seed"} & {*self._home.options, *self._given}
        would_lose = is_tuned and call.model.vendor.casefold() not in vendors.NOT_OPENAI_STYLE
        return arguments if would_lose and not call.history else [*arguments, "--raw"]

    @cached_property
    def _config(self) -> str:
        """The user's options without the unsafe ones. Any config file zeroes the defaults that it omits."""
        saved = {key: value for key, value in self._home.options.items() if key not in _NOT_PASSED_ON}
        kept = {"temperature": 0.7, "topp": 0.9} | saved | self._given
        return "".join(f"{key}: {orjson.dumps(kept[key]).decode()}\n" for key in sorted(kept, key=str))

    def _ask(self, flag: str) -> str:
        try:
            done = without_a_model(self.binary, [flag], timeout=20)
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
        return (done.stdout + done.stderr).decode(errors="replace")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _model_environment(call: Call) -> dict[str, str]:
    """Not --model, which prints other vendors' errors ahead of the reply. The language is asked for in the prompt."""
    chosen = {"DEFAULT_MODEL": call.model.name, "DEFAULT_VENDOR": call.model.vendor, "LANGUAGE_OUTPUT": "en"}
    return chosen | ({_model_variable(call.template): ""} if call.template and "=" not in call.template else {})


def _standard_input(call: Call) -> str:
    """Fabric never expands templates in stdin, so users' text, and patterns too, travel there."""
    text = call.input if call.template else call.prompt
    if call.model.language not in ("", "en"):
        text += f"\n\nWrite the whole reply, with its headings, in the {call.model.language} language."
    unsaved = () if call.fabric_session else call.history
    return "\n\n".join([*(f"=== earlier turn: {turn.role} ===\n{turn.content}" for turn in unsaved), text])


def _model_variable(pattern: str) -> str:
    return f"FABRIC_MODEL_{pattern.upper().replace('-', '_')}"
