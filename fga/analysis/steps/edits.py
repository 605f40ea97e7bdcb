"""Write to a session without ever discarding an edit that its user has accepted."""

from collections.abc import Mapping
from itertools import count
from pathlib import PurePosixPath

from fga.analysis.job import Job
from fga.store import names


def commit(job: Job, files: Mapping[str, str]) -> None:
    session, copies = job.session, {}
    for path in [each for each in session.state.edited if each in files]:
        session.state.edited.remove(path)
        spare = (names.output_path(f"{PurePosixPath(path).stem}.kept-{number}") for number in count(1))
        copy = next(each for each in spare if each not in session.info.files)
        if session.text(path) != files[path]:
            copies[copy] = session.text(path)
            job.pool.notice(f"{path} is written anew. Your edited version is kept in the session as {copy}.")
    session.commit({**copies, **files})
