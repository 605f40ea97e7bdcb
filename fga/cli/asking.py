"""fga ask."""

from typing import Annotated

from typer import Argument, Option

from fga.cli.app import CALLS, SessionOption, Shared, agent_parameter, app, command
from fga.cli.terminal import say_json, say_markdown


@command(app, CALLS)
def ask(
    shared: Shared,
    question: Annotated[str, Argument(metavar="QUESTION", help="What you want to know.")],
    session: SessionOption = None,
    agent: Annotated[
        str | None, agent_parameter(Option, "--agent", metavar="NAME", help="Ask this agent, about what it read.")
    ] = None,
) -> None:
    """Ask about a session, and get an answer with citations."""
    from fga import api
    from fga.cli.progress import Display

    with Display() as display:
        answer = api.ask(question, session=session, agent=agent, progress=display, **shared.flags)
    if shared.json:
        say_json(answer)
    else:
        say_markdown(answer.answer)
