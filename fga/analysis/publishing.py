"""End a run: write its report into the session, and into an output folder or one file."""

from dataclasses import replace
from pathlib import Path

from fga.analysis import fabric_sessions, follow_up, results
from fga.analysis.job import Job
from fga.analysis.results import Result
from fga.errors import InputError
from fga.report import markdown, output_files
from fga.report.contents import Report
from fga.report.markdown import safe_output
from fga.settings import Settings
from fga.store import names
from fga.store.session import Session, masked
from fga.text import plural, regex

_OTHER_FORMATS = regex(r"\.(?:pdf|docx?|od[tsp]|rtf|pages|epub|tex|pptx?|xlsx?|[ct]sv|json|xml|ya?ml|png|zip|t?gz)")


def prepare(settings: Settings, output: Path | None) -> None:
    """Fail before anything is paid for."""
    if settings.report and settings.report.is_dir():
        raise InputError(f"{settings.report} is a folder.", "Give --report a file's name, or use -o.")
    if settings.report and _OTHER_FORMATS.fullmatch(ending := settings.report.suffix.lower()):
        raise InputError(f"fga does not write {ending} files.", "Give --report a name that ends in .md or .html.")
    for folder in () if settings.dry_run else filter(None, (output, settings.report and settings.report.parent)):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write into {folder}: {error.strerror}.", "Choose another with -o.") from None


def finish(job: Job, output: Path | None, is_wanted: bool) -> Result:
    _conclude(job)
    if output or job.session.tree.folder:  # or else the page is the only place for a rewritten text
        for step in (each for each in job.session.state.steps if each.agent in job.worked):
            step.rewrote = job.request.rewrites(step.agent)
    shown = masked.for_display(job.session, job.masker)
    if not is_wanted:
        job.session.commit()
        fabric_sessions.derive(job.session, job.masker)
        return results.finished(job, shown)
    report = job.report()
    text = markdown.page(report)
    has_result = job.session.state.status != "failed"  # or else every earlier report stays as it is
    job.commit({names.REPORT: text} if has_result or names.REPORT not in job.session.info.files else {})
    fabric_sessions.derive(job.session, job.masker)
    path = _publish(job, shown, report, text, output) if has_result else None
    follow_up.conclude(job, report)
    return replace(results.finished(job, shown), report=path, text=text, **report.checked)


def _conclude(job: Job) -> None:
    state = job.session.state
    for step in state.steps:
        if step.warning and step.agent not in job.worked:
            job.pool.notice(step.warning)
    is_whole = all(step.finished and not step.error for step in state.steps)  # a finished step may lack a part
    state.status = "complete" if is_whole else "partial" if any(step.finished for step in state.steps) else "failed"
    job.session.info.workflow.fresh &= not is_whole
    job.session.log(f"{state.status}: {plural(job.usage.calls, 'call')} sent, {job.usage.cached} reused")


def _publish(job: Job, shown: Session, report: Report, text: str, output: Path | None) -> Path | None:
    """Returns where the report is."""
    place = job.session.tree.folder and job.session.tree.folder / names.REPORT
    if output:
        sources = [source.name for source in job.sources]
        outputs = {f"results/{agent}.md": f"{safe_output(each, sources)}\n" for agent, each in shown.outputs().items()}
        for moved in output_files.publish(output, {names.REPORT: text} | outputs):
            job.pool.notice(f"A file that fga did not write was in the way. It is now {moved}.")
        place = output.absolute() / names.REPORT
    if file := job.request.settings.report:
        if file.suffix.lower() in (".html", ".htm"):
            from fga.report import html

            page = html.page(report)
        else:
            page = f"{markdown.front_matter(report)}\n\n{text}"
        job.pool.notice(output_files.write_report(file, page))
        place = file.absolute()
    return place
