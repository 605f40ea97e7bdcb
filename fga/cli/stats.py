"""fga session stats."""

from fga.cli import render
from fga.cli.app import Ref, Shared, command, session_app


@command(session_app)
def stats(shared: Shared, ref: Ref = None) -> None:
    """Show a session's size, calls, time and estimated tokens."""
    from fga.sessions import viewing

    shared.show(viewing.stats(shared.store.open(ref)), render.stats)
