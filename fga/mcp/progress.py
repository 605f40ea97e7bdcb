"""Keep a client told of slow work, because most give up on a request after a minute of silence."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import anyio
from mcp.server.mcpserver import Context

from fga.events import Event, Progress

HEARTBEAT = 5
"""The most seconds between two reports."""

_T = TypeVar("_T")


async def reporting(ctx: Context, work: Callable[[Progress], Coroutine[Any, Any, _T]]) -> _T:
    """Pass on the work's progress. If the client cancels, cancel the work once and let it stop its children."""
    events: asyncio.Queue[Event | None] = asyncio.Queue()
    task = asyncio.create_task(work(events.put_nowait))
    task.add_done_callback(lambda _: events.put_nowait(None))
    sent = 0
    try:
        while event := await _next(events):
            if event.kind != "planned":
                sent += 1
                await ctx.report_progress(sent, message=event.message)
        return task.result()
    finally:
        task.cancel()
        with anyio.CancelScope(shield=True):
            await asyncio.gather(task, return_exceptions=True)


async def _next(events: asyncio.Queue[Event | None]) -> Event | None:
    with anyio.move_on_after(HEARTBEAT):
        return await events.get()
    return Event("waiting", "Still working.")
