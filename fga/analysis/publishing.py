"""Put a finished analysis where the user wants it: in an output folder, or in one file."""

from collections.abc import Sequence
from pathlib import Path

from fga.analysis.job import Job
from fga.dimensions import Dimension
from fga.errors import InputError
from fga.folders import write_atomically
from fga.report import markdown, output_folder
from fga.report.showing import safe_output
from fga.settings import Settings
from fga.store import names
from fga.store.session import Session


def prepare(settings: Settings, output: Path | None) -> None:
    """Fail before anything is paid for."""
    if settings.report and settings.report.is_dir():
        raise InputError(f"{settings.report} is a folder.", "Give --report a file's name, or use -o.")
    for folder in () if settings.dry_run else filter(None, (output, settings.report and settings.report.parent)):
        output_folder.prepare(folder)


def publish(job: Job, shown: Session, dimensions: Sequence[Dimension], text: str, output: Path | None) -> Path | None:
    """Returns where the report is."""
    place = job.session.tree.folder and job.session.tree.folder / names.REPORT
    if output:
        sources = [source.name for source in job.sources]
        outputs = {f"results/{agent}.md": f"{safe_output(each, sources)}\n" for agent, each in shown.outputs().items()}
        for moved in output_folder.publish(output, {names.REPORT: text} | outputs):
            job.account.notice(f"A file that fga did not write was in the way. It is now {moved}.")
        place = output.absolute() / names.REPORT
    if file := job.request.settings.report:
        if file.suffix.lower() in (".html", ".htm"):
            from fga.report import html

            page = html.export(shown, job.sources, dimensions)
        else:
            page = f"{markdown.front_matter(shown, dimensions)}\n\n{text}"
        write_atomically(file, page.encode(), private=False)
        place = file.absolute()
    return place
