"""Put a finished analysis where the user wants it: in an output folder, or in one file."""

from contextlib import suppress
from pathlib import Path

from fga.analysis.job import Job
from fga.errors import InputError
from fga.folders import write_atomically
from fga.report import markdown, output_folder
from fga.report.contents import Report
from fga.report.showing import safe_output
from fga.settings import Settings
from fga.store import names
from fga.store.session import Session
from fga.text import regex

_OTHER_FORMATS = regex(r"\.(?:pdf|docx?|od[tsp]|rtf|pages|epub|tex|pptx?|xlsx?|[ct]sv|json|xml|ya?ml|png|zip|t?gz)")
_OPENING = regex(
    rf"---\ntitle: .*\n(?: .*\n)*session: {names.SESSION_NAME.pattern}\ncreated: "
    r"""|\s*<!doctype html>\n(?:<.*\n)*?.*content="default-src 'none'; base-uri 'none'; form-action 'none'; """
    r"""style-src 'unsafe-inline'; script-src 'sha256-[^']*'; img-src data:">\n<link rel="icon" href="data:,">"""
)
"""How a report in one file begins, in Markdown and in HTML."""


def is_report(path: Path) -> bool:
    """Whether fga wrote a file, with --report or as an export."""
    with suppress(OSError), path.open(encoding="utf-8", errors="replace") as file:
        return bool(_OPENING.match(file.read(2048)))
    return False


def prepare(settings: Settings, output: Path | None) -> None:
    """Fail before anything is paid for."""
    if settings.report and settings.report.is_dir():
        raise InputError(f"{settings.report} is a folder.", "Give --report a file's name, or use -o.")
    if settings.report and _OTHER_FORMATS.fullmatch(ending := settings.report.suffix.lower()):
        raise InputError(f"fga does not write {ending} files.", "Give --report a name that ends in .md or .html.")
    for folder in () if settings.dry_run else filter(None, (output, settings.report and settings.report.parent)):
        output_folder.prepare(folder)


def publish(job: Job, shown: Session, report: Report, text: str, output: Path | None) -> Path | None:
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

            page = html.page(shown, report)
        else:
            page = f"{markdown.front_matter(shown, [topic.dimension for topic in report.topics])}\n\n{text}"
        write_atomically(file, page.encode(), private=False)
        place = file.absolute()
    return place
