"""Install fga as a stranger would: outside the checkout, and with no extras."""

import os
import shutil
import subprocess
import sys

import pytest
from support.machine import ROOT

PYTHONS = [sys.executable, *filter(None, os.environ.get("OTHER_PYTHONS", "").split(os.pathsep))]
"""OTHER_PYTHONS names more interpreters to install on."""


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job_runs_and_a_missing_extra_is_named(machine, server, tmp_path, outside_env, python, source):
    def run(*command):
        done = subprocess.run(command, env=outside_env, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    copy = tmp_path / "copy"
    shutil.copytree(ROOT / "fga", copy / "fga")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", "dist", copy)
        [target] = (tmp_path / "dist").glob("*.whl")
    else:
        for step in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-mx"],
        ):
            run("git", "-C", copy, *step)
        target = f"git+{copy.as_uri()}"
    run(python, "-m", "venv", "--without-pip", "venv")
    run(sys.executable, "-m", "pip", "--python", "venv/bin/python", "install", "--no-compile", target)
    machine.program = tmp_path / "venv/bin/fga"
    machine.write("page.html", "<html><p>Hello</p></html>")

    assert machine.analyze()["status"] == "complete"
    assert "CVE-2024-6387" in machine.run("analyze", "notes.md", "--engine", "offline").stdout
    assert "<svg" in machine.run("session", "export", "--format", "html").stdout
    assert "'documents' extra" in machine.run("analyze", "page.html", code=2).stderr
    for name, words in (("tracked.docx", "900 euros"), ("mail-qp.eml", "€400")):
        assert words in machine.run("analyze", ROOT / "tests/cases" / name, "--engine", "offline").stdout
    assert "'mcp' extra" in machine.run("mcp", code=2).stderr
    assert list(tmp_path.glob("venv/lib/*/site-packages/fga/py.typed"))


def test_setup_passes_over_a_python_that_may_have_no_wheels(machine):
    shutil.copytree(ROOT / "scripts", machine.project / "scripts")
    for name, minor in (("python3", 15), ("python3.15", 15), ("python3.12", 12)):
        pretend = f'[ "$1" = -c ] && exec {sys.executable} -c "import sys; sys.version_info = (3, {minor}); $2"'
        machine.write(machine.bin / name, f"#!/bin/sh\n{pretend}\necho chose {name}; exit 1").chmod(0o755)
    for tool in ("bash", "cmp", "dirname"):
        (machine.bin / tool).symlink_to(shutil.which(tool, path=os.defpath))

    done = subprocess.run(["scripts/setup"], env=machine.env, capture_output=True, text=True)

    assert done.stderr == "chose python3.12\n"
