"""Have fabric fetch a video's transcript, a page or its own details. With no pattern and no input it calls no model."""

import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs, urlsplit

from fga.engines.fabric.home import INSTALL_HINT, FabricHome, find_binary
from fga.engines.fabric.sessions import CONFIG
from fga.errors import FgaError, InputError
from fga.text import printable, regex, shorten

VIDEO_SERVICE = "YouTube, through fabric and yt-dlp"
PAGE_SERVICE = "r.jina.ai, through fabric, which tells that service the address"

# Fabric ignores the HTTP status of a page, so the service's refusals arrive as if they were the text.
_REFUSAL = regex(r'\A\{"data":\s*null.*?"message":\s*"(.*?)"|^Warning: (Target URL returned error.*)', re.MULTILINE)


def fetch_video(program: str | None, url: str, language: str | None, timeout: float) -> tuple[str, str]:
    """The video's id, and its transcript with a time on every line."""
    address = urlsplit(url)
    is_playlist = "list" in (query := parse_qs(address.query)) and address.path.strip("/") == "playlist"
    id = query.get("v", [address.path.rstrip("/").rpartition("/")[2]])[0]
    if is_playlist or not re.fullmatch(r"[\w-]+", id):
        raise InputError(f"{url} is not the address of one video.", "Give -y a link such as https://youtu.be/ID.")
    flags = [f"--youtube={url}", "--transcript-with-timestamps", *([f"--language={language}"] if language else [])]
    return id, _fetch(program, url, flags, timeout)


def fetch_page(program: str | None, url: str, timeout: float) -> str:
    text = _fetch(program, url, [f"--scrape_url={url}"], timeout)
    if refusal := _REFUSAL.search(text[:1000]):
        raise FgaError(f"{url} could not be read: {refusal[1] or refusal[2]}.", "Save the page, and give fga the file.")
    return text


def _fetch(program: str | None, url: str, flags: list[str], timeout: float) -> str:
    if not (binary := find_binary(program)):
        raise FgaError("Fetching needs fabric, and there is none on PATH.", INSTALL_HINT)
    home = FabricHome()
    flags += [f"--yt-dlp-args={arguments}"] if (arguments := home.options.get("ytDlpArgs")) else []
    try:
        done = without_a_model(binary, [f"--config={CONFIG}", *flags], timeout)
    except subprocess.TimeoutExpired:
        raise FgaError(f"{url} was not fetched within {timeout:g} s.", "Allow more with --timeout.") from None
    if done.returncode or not done.stdout.strip():
        said = home.redact(printable((done.stderr + done.stdout).decode(errors="replace"))) or "it gave no text"
        raise FgaError(f"fabric could not fetch {url}: {shorten(said, 300).rstrip('.')}.", "Check the address.")
    return done.stdout.decode(errors="replace")


def without_a_model(binary: str, flags: list[str], timeout: float) -> subprocess.CompletedProcess[bytes]:
    """A pattern would send the text to one. So it is not run as fabric-ai, and has an empty config to be pointed at."""
    with TemporaryDirectory(prefix="fga-") as scratch:
        Path(scratch, CONFIG).write_text("{}")
        return subprocess.run(
            ["fabric", *flags],
            executable=binary,
            stdin=subprocess.DEVNULL,  # an open pipe would block even --version
            capture_output=True,
            timeout=timeout,
            cwd=scratch,
            env=environment_in(scratch),
        )


def environment_in(scratch: str) -> dict[str, str]:
    """Fabric leaves a temporary folder behind on every run, and words its errors in the language of the locale."""
    return {**os.environ, "TMPDIR": scratch, "TMP": scratch, "LC_ALL": "en_US.UTF-8"}
