"""Put a finished analysis where the user wants it: in an output folder, or in one file."""

from pathlib import Path

from fga.analysis.job import Job
from fga.errors import InputError
from fga.report import markdown, one_file, output_folder
from fga.report.contents import Report
from fga.report.safe_markdown import safe_output
from fga.settings import Settings
from fga.store import names
from fga.store.session import Session
from fga.text import regex

_OTHER_FORMATS = regex(r"\.(?:pdf|docx?|od[tsp]|rtf|pages|epub|tex|pptx?|xlsx?|[ct]sv|json|xml|ya?ml|png|zip|t?gz)")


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
            job.pool.notice(f"A file that fga did not write was in the way. It is now {moved}.")
        place = output.absolute() / names.REPORT
    if file := job.request.settings.report:
        if file.suffix.lower() in (".html", ".htm"):
            from fga.report import html

            page = html.page(shown, report)
        else:
            page = f"{markdown.front_matter(shown, [topic.dimension for topic in report.topics])}\n\n{text}"
        if notice := one_file.write(file, page):
            job.pool.notice(notice)
        place = file.absolute()
    return place
