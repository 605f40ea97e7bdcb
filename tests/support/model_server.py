"""A loopback model server that speaks the chat-completions, Ollama and Anthropic formats, and keeps what it is sent."""

import json
import random
import re
import threading
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain

SIGNS = {
    "dimension_extractor_ultra": "You sort the numbered passages",
    "question_narrowing": "You turn vague questions",
    "threat_intelligence": "defender's threat analyst",
    "config_validator": "You review configurations",
    "action_items": "minute-taker",
    "key_points": "You brief a busy reader",
    "wisdom_synthesis": "You write the one page",
    "what_changed": "You follow up on an earlier document",
    "ask": "You answer a question about a document",
    "meaning_check": "You check statements against the input",
}
TYPES = {
    "security": "login|breach|phishing",
    "configuration": "permitrootlogin|image:|nginx|what the shop host runs",
    "questions": "should we|not sure",
    "planning": "agreed|by friday|by tuesday",
}
DROP = object()
"""Return it from `respond` to close the connection without a word."""


@dataclass
class Stream:
    """A reply in chunks, which a generator may hold back. Its end is `whole`, `closed` early, or `broken` off."""

    chunks: object
    end: str = "whole"


@dataclass
class Request:
    model: str
    messages: list
    started: float = field(default_factory=time.monotonic)
    ended: float = 0
    status: int = 0
    num_ctx: int | None = None
    options: dict = field(default_factory=dict)
    """The rest of its body, with Ollama's own options."""

    @property
    def prompt(self):
        return self.messages[-1][1]

    @property
    def text(self):
        return "\n".join(content for _, content in self.messages)

    @property
    def agent(self):
        last = max(SIGNS, key=lambda name: self.prompt.rfind(SIGNS[name]))
        return last if SIGNS[last] in self.prompt else None

    @property
    def passages(self):
        material = self.prompt.partition("# END OF INPUT")[0]
        return {int(number): text for number, text in re.findall(r"(?ms)^\[(\d+)\] (.*?)(?=^\[\d+\] |\Z)", material)}

    @property
    def statements(self):
        """Those that a check is to judge, by their ids."""
        return dict(re.findall(r"(?m)^(S\d+): (.*)", self.prompt.rpartition("# STATEMENTS")[2]))


def judging(request, wrong=None, missed=()):
    """A check that passes its controls, and confirms all but the statements that have a key of `wrong` in them."""
    lines = list(missed)
    for id, words in request.statements.items():
        is_false = re.match(r"The words “.*” do not occur|Right after “|The input says that .* said “", words)
        answer = next((each for sign, each in (wrong or {}).items() if sign in words and not is_control(words)), {})
        lines.append({"id": id, "verdict": "unsupported" if is_false else "confirmed"} | answer)
    return "\n".join(map(json.dumps, lines))


def is_control(words):
    return bool(
        re.match(r"(?:The input contains the words|The words|Right after|The input says that .* said) “", words)
    )


def filler(words):
    """Prose that says nothing, and does not loop."""
    return "".join(random.Random(0).choices([" model", " prose", " waffle", " fluff", " blah", " patter"], k=words))


def sensible(request, words=0):
    """What a well-behaved model would say. A different request gets a different reply."""
    if request.agent == "meaning_check":
        return judging(request)
    if request.agent == "dimension_extractor_ultra":
        groups = {}
        for number, text in request.passages.items():
            found = {name: len(re.findall(signs, text.lower())) for name, signs in reversed(TYPES.items())}
            groups.setdefault(max(found, key=found.get) if any(found.values()) else "general", []).append(number)
        topics = [
            {"title": f"On {name}", "type": name, "keywords": [], "passages": each} for name, each in groups.items()
        ]
        return json.dumps({"dimensions": topics})
    numbers = list(dict.fromkeys(re.findall(r"\[(\d+)\]", request.text)))[:6]
    mark = f"{request.agent or 'pattern'}-{zlib.crc32((request.model + request.text).encode()):08x}"
    padding = filler(words // max(len(numbers), 1))
    items = [f"- Point {index} of {mark}{padding} [{number}]" for index, number in enumerate(numbers, 1)]
    return "## Findings\n\n" + "\n".join(items or [f"- The point of {mark}{padding}"])


class ModelServer(ThreadingHTTPServer):
    """`respond` gets each request. It gives a reply, a Stream, (status, message), DROP, or None for a sensible one."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.respond = lambda request: None
        self.models = ["test-model", "other"]
        self.context_length, self.parameters, self.shown = 131_072, "", []
        """What Ollama's /api/show says of each model, and the path and the key of each such request."""
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()

    def take(self):
        """The requests since the last time."""
        taken, self.requests = self.requests, []
        return taken

    def of(self, agent):
        return [request for request in self.requests if request.agent == agent]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        models = [{"id": name, "name": name, "model": name, "object": "model"} for name in self.server.models]
        self._send(200, {"object": "list", "data": models, "models": models})

    def do_POST(self):
        try:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        except (ValueError, TypeError, OSError):  # its sender was killed
            return
        if self.path.endswith("/api/show"):
            self._show(body["model"])
            return
        request = Request(body["model"], [(each["role"], _text(each["content"])) for each in body["messages"]])
        request.num_ctx = body.get("options", {}).get("num_ctx")
        request.options = {"stream": self.path == "/api/chat"} | body | body.get("options", {})
        self.server.requests.append(request)
        reply = self.server.respond(request)
        reply = sensible(request) if reply is None else reply
        request.ended = time.monotonic()
        if reply is DROP:
            return
        request.status = reply[0] if isinstance(reply, tuple) else 200
        if request.status == 200 and request.options["stream"]:
            with suppress(OSError):
                self._stream(reply if isinstance(reply, Stream) else Stream(re.findall(r"(?s).{1,7}", reply)))
            return
        reply = "".join(reply.chunks) if isinstance(reply, Stream) else reply
        if request.status != 200:
            self._send(request.status, {"error": reply[1] if self.path == "/api/chat" else {"message": reply[1]}})
        elif self.path == "/api/chat":
            self._send(200, {"message": {"role": "assistant", "content": reply}, "done": True})
        elif self.path.endswith("/messages"):
            self._send(200, {"type": "message", "role": "assistant", "content": [{"type": "text", "text": reply}]})
        else:
            self._send(200, {"choices": [{"index": 0, "message": {"role": "assistant", "content": reply}}]})

    def _stream(self, stream):
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n")
        start, event_of, end = _stream_format(self.path)
        for event in chain(start, map(event_of, stream.chunks), end if stream.end == "whole" else ()):
            name = f"event: {event['type']}\n" if "type" in event else ""
            line = f"{json.dumps(event)}\n" if self.path == "/api/chat" else f"{name}data: {json.dumps(event)}\n\n"
            self.wfile.write(f"{len(line):x}\r\n{line}\r\n".encode())
        if stream.end != "broken":
            self.wfile.write(b"0\r\n\r\n")

    def _show(self, model):
        server = self.server
        server.shown.append((self.path, self.headers["Authorization"]))
        if {model, f"{model}:latest"}.isdisjoint(server.models):
            self._send(404, {"error": f"model '{model}' not found"})
        else:
            info = {"general.architecture": "llama", "llama.context_length": server.context_length}
            self._send(200, {"model_info": info, "parameters": server.parameters})

    def _send(self, status, body):
        data = json.dumps(body).encode()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *details):
        pass


def _stream_format(path):
    """The events before the text, the one for a chunk of it, and those after."""
    if path == "/api/chat":
        return [], lambda text: {"message": {"content": text}}, [{"done": True, "eval_count": 9}]
    if path.endswith("/messages"):
        return (
            [{"type": "message_start", "message": {"usage": {"input_tokens": 9, "output_tokens": 1}}}],
            lambda text: {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}},
            [{"type": "message_delta", "usage": {"output_tokens": 9}}, {"type": "message_stop"}],
        )
    return [], lambda text: {"choices": [{"delta": {"content": text}}]}, [{"choices": [], "usage": {"total_tokens": 9}}]


def _text(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
