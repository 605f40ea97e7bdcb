"""The workflow runs on one event loop, so its state needs no locks. These are its edges."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import Future
from threading import Thread
from typing import Any, TypeVar

_T = TypeVar("_T")


async def together(work: Iterable[Awaitable[_T]]) -> list[_T]:
    """Like a task group, but the first error comes out as it is, after the rest has stopped."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        return await asyncio.gather(*tasks)
    except BaseException:
        for task in tasks:
            if not task.cancelling():  # a second cancellation would cut short the stopping of its child
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        raise


async def aside(compute: Callable[[], _T]) -> _T:
    """Do long work off the loop. Unlike with `to_thread`, Ctrl-C does not wait for it."""
    return await asyncio.wrap_future(_in_thread(compute))


def wait(work: Coroutine[Any, Any, _T]) -> _T:
    """Run to the end from ordinary code, even where a loop is running already, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _in_thread(lambda: asyncio.run(work)).result()
    return asyncio.run(work)


def _in_thread(compute: Callable[[], _T]) -> Future[_T]:
    future: Future[_T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(compute())
            except BaseException as error:
                future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future
