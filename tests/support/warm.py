"""Run the command in a fork of a process that has imported fga already, since imports are most of a short run.

The fork has its own environment, folder, streams and exit code. Its streams are files, and it does not show a missing
import, so a test of pipes or of starting passes `cold=True` to `Machine.run`. `pytest --cold` forks nothing.
"""

import gc
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, chdir, closing, contextmanager, suppress
from importlib import import_module
from itertools import cycle
from pathlib import Path

NOTE = Path(__file__).parents[2] / "examples" / "team-notes.md"
LIBRARIES = ["dotenv", "filelock", "jinja2", "pydantic.dataclasses", "sqlite3", "yaml"]
"""Those that fga imports late, and most runs need."""


class WarmFga:
    def __init__(self, hash_seed):
        self._line, theirs = socket.socketpair()
        env = {"LANG": "en_US.UTF-8", "PYTHONHASHSEED": str(hash_seed)}
        with theirs:
            self._process = subprocess.Popen([sys.executable, "-P", __file__], stdin=theirs, env=env)

    def close(self):
        self._line.close()
        self._process.wait()

    def run(self, arguments, input, cwd, env, timeout):
        """The exit code, and the bytes of stdout and stderr. Threads may call it at once."""
        ours, theirs = socket.socketpair()
        ours.settimeout(timeout)
        with ours, ours.makefile("r") as answers, _file() as stdout, _file() as stderr:
            with theirs, open(os.devnull, "rb") if input is None else _file(input) as stdin:
                socket.send_fds(self._line, [b"."], [each.fileno() for each in (theirs, stdin, stdout, stderr)])
            ours.sendall(json.dumps([arguments, str(cwd), env]).encode() + b"\n")
            pid = int(answers.readline())
            try:
                code = int(answers.readline())
            except BaseException:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
                raise
            stdout.seek(0)
            stderr.seek(0)
            return code, stdout.read(), stderr.read()


@contextmanager
def taking_turns():
    """Two, so that sets have another order from one run to the next, as for a user. Each starts when first needed."""
    with ExitStack() as stack:
        yield cycle(stack.enter_context(closing(WarmFga(hash_seed))) for hash_seed in (1, 2))


@contextmanager
def _file(content=b""):
    with tempfile.TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        yield file


def _import_fga():
    import fga.cli
    from fga.cli.app import load_app

    load_app()  # first, since the order of imports is the order of --help
    for module in pkgutil.walk_packages(fga.__path__, "fga."):
        if not module.name.startswith(("fga.__main__", "fga.mcp.", "fga.readers.formats.")):
            import_module(module.name)
    for name in LIBRARIES:
        import_module(name)
    _rehearse(fga)
    gc.freeze()
    return fga.cli.main


def _rehearse(fga):
    """A first analysis compiles the regular expressions and schemas of all the later ones."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["HOME"] = folder
        fga.analyze(NOTE, engine="offline")
    tempfile.tempdir = None  # each run has its own TMPDIR


def _fork_for_each_run():
    """Returns only in a fork that is ready to be the command. Its parent stays, to tell the exit code."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    line = socket.socket(fileno=0)
    while descriptors := socket.recv_fds(line, 1, 4)[1]:
        if not os.fork():
            line.detach()
            return _become_command(*descriptors)
        for each in descriptors:
            os.close(each)
    sys.exit()


def _become_command(caller, *streams):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with open(caller, "rb") as file:
        arguments, cwd, env = json.loads(file.readline())
        if pid := os.fork():
            with suppress(OSError):
                os.write(caller, b"%d\n" % pid)
                os.write(caller, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
            os._exit(0)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    # Python has settled how to buffer the old ones.
    sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["fga", *arguments]


if __name__ == "__main__":
    main = _import_fga()
    _fork_for_each_run()
    try:
        main()
    except SystemExit as stop:  # taking every module apart would cost as much as a short command
        sys.stdout.flush()
        os._exit(stop.code or 0)
