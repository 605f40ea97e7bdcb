"""Run a program that never outlives its call, or fga."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, cast

from fga.concurrency import together


async def run(
    command: Sequence[str], text: str, folder: str, environment: Mapping[str, str], on_output: Callable[[str], object]
) -> tuple[int | None, str, str]:
    """The exit status, the output and the errors of a command that gets `text` on stdin."""
    process = await asyncio.create_subprocess_exec(
        *command,
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        cwd=folder,
        env=environment,
        start_new_session=True,  # so that a wrapper script's children can be stopped with it
    )
    stdin, stdout, stderr = cast("tuple[Any, ...]", (process.stdin, process.stdout, process.stderr))
    try:
        with _guarding(process.pid):
            stdin.write(text.encode())
            stdin.close()
            output, errors = await together([_follow(stdout, on_output), stderr.read()])
            await process.wait()
    except BaseException:
        with suppress(ProcessLookupError):
            process.kill() if sys.platform == "win32" else os.killpg(process.pid, signal.SIGKILL)
        await process.communicate()
        raise
    return process.returncode, output.decode(errors="replace"), errors.decode(errors="replace")


async def _follow(stream: asyncio.StreamReader, on_output: Callable[[str], object]) -> bytes:
    output = b""
    while more := await stream.read(1 << 20):
        output += more
        on_output(output.decode(errors="ignore"))  # its last character may be incomplete
    return output


@contextmanager
def _guarding(group: int) -> Iterator[None]:
    """Kill a process group even if fga is killed outright, which a shell learns from the end of its stdin.

    An orphaned fabric would write its session file later, perhaps after the session has been cleaned.
    """
    if sys.platform == "win32":
        yield
        return
    script = f"read -r _; kill -s KILL -- -{group}"
    with Popen(["/bin/sh", "-c", script], stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True) as guard:
        try:
            yield
        finally:
            guard.kill()
