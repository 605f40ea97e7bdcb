"""A user's machine in a scratch folder: a home, a project, and fabric if it is wanted."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
NOTE = ROOT / "examples" / "team-notes.md"
FGA = shutil.which("fga", path=Path(sys.executable).parent)
REAL_FABRICS = [path for path in os.environ.get("REAL_FABRIC", "").split(os.pathsep) if path]
"""REAL_FABRIC names one or more real fabric programs."""
KEY = "sk-test-0123456789abcdef"
LANG = "en_US.UTF-8"


class Machine:
    def __init__(self, root, warm=None):
        """`warm` yields a WarmFga for each run. Without it, every run is a true start."""
        self.warm = warm
        self.home, self.project, self.bin = (root / name for name in ("home", "project", "bin"))
        for folder in (self.home, self.project, self.bin):
            folder.mkdir(parents=True)
        self.program = FGA
        self.store = self.project / ".cache" / "sessions"
        self.output = self.project / "analysis-output"
        self.fabric_home = self.home / ".config" / "fabric"
        self.env = {"HOME": str(self.home), "PATH": str(self.bin), "LANG": LANG, "FGA_DEBUG": ""}
        shutil.copy(NOTE, self.project / "notes.md")

    def install_fabric(self, url, vendor="Groq", real=None, name="fabric"):
        program = self.bin / name
        if real:
            program.symlink_to(real)
        else:
            source = Path(__file__).with_name("stand_in_fabric.py").read_text()
            program.write_text(f"#!{os.path.realpath(sys.executable)} -IS\n{source}")
            program.chmod(0o755)
        self.configure_fabric(url, vendor)

    def configure_fabric(self, url, vendor="Groq", **more):
        lines = {
            "Groq": {"GROQ_API_KEY": KEY, "GROQ_API_BASE_URL": f"{url}/v1"},
            "Anthropic": {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_API_BASE_URL": f"{url}/"},
            "LM Studio": {"LM_STUDIO_API_URL": f"{url}/v1"},
            "Ollama": {"OLLAMA_API_URL": url},
        }[vendor]
        settings = {"DEFAULT_VENDOR": vendor, "DEFAULT_MODEL": "test-model"} | lines | more
        self.write(self.fabric_home / ".env", "".join(f"{key}={value}\n" for key, value in settings.items()))

    def install_pattern(self, name, text):
        self.write(self.fabric_home / "patterns" / name / "system.md", text)

    def write(self, path, content):
        path = self.project / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def start(self, *arguments, **options):
        defaults = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            [self.program, *map(str, arguments)], **{"cwd": self.project, "env": self.env} | defaults | options
        )

    def run(self, *arguments, code=0, input=None, cold=False, **options):
        run = self._fork if self._can_fork(options) and not cold else self._spawn
        done = subprocess.CompletedProcess(arguments, *run(arguments, input, **options))
        assert code in (None, done.returncode), f"exit {done.returncode}\n{done.stderr}"
        assert "Traceback" not in str(done.stderr)
        assert "Please report it" not in str(done.stderr), done.stderr
        return done

    def _can_fork(self, options):
        """Not if the run differs in something that counts before fga is imported."""
        env = options.get("env", self.env)
        is_usual = env.get("LANG") == LANG and not any(name.startswith(("PYTHON", "LC_", "TZ")) for name in env)
        return self.warm and is_usual and self.program == FGA and options.keys() <= {"cwd", "env", "text"}

    def _fork(self, arguments, input, cwd=None, env=None, text=True):
        input = input.encode() if isinstance(input, str) else input
        code, *streams = next(self.warm).run([*map(str, arguments)], input, cwd or self.project, env or self.env, 900)
        return code, *(each.decode() if text else each for each in streams)

    def _spawn(self, arguments, input, **options):
        options |= {} if input is None else {"stdin": subprocess.PIPE}
        with self.start(*arguments, **options) as process:
            try:
                streams = process.communicate(input, timeout=900)
            finally:
                process.kill()
        return process.returncode, *streams

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def analyze(self, *arguments, file="notes.md", **options):
        return self.json("analyze", file, *arguments, **options)

    def fabric(self, *arguments, input=""):
        """Plain fabric, as a user would run it."""
        command = [self.bin / "fabric", *arguments]
        return subprocess.run(
            command, input=input, env=self.env, cwd=self.project, capture_output=True, text=True, timeout=60
        )

    def sessions(self):
        return sorted(self.store.glob("fga-*"))

    def fabric_sessions(self):
        return sorted(path.stem for path in (self.fabric_home / "sessions").glob("*.json"))

    def report(self):
        return (self.output / "FINAL-REPORT.md").read_text()

    def files_with(self, text):
        """Every file in the store or the home folder that holds the text."""
        files = (path for root in (self.store, self.home) for path in root.rglob("*") if path.is_file())
        return [path for path in files if text.encode() in path.read_bytes()]


def steps(result):
    return {step["agent"]: step for step in result["steps"]}


def statuses(result):
    return {step["agent"]: step["status"] for step in result["steps"]}


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def age(folder, days):
    moment = time.time() - days * 86400
    for path in [Path(folder), *Path(folder).rglob("*")]:
        os.utime(path, (moment, moment))


def processes_of(machine):
    """The fabric processes that are still running."""
    listing = subprocess.run(["/bin/ps", "-ww", "-Ao", "args"], capture_output=True, text=True).stdout
    return [line for line in listing.splitlines() if str(machine.bin) in line]
