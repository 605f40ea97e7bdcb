"""A stand-in for the fabric program, with the traps that docs/fabric.md lists.

test_contract.py runs the same tests against this and against real fabric, which keeps it honest.
It starts for every call, so it imports little and speaks HTTP by hand.
"""

import _socket
import json
import os
import re
import sys
import time

FOLDER = os.path.join(os.environ["HOME"], ".config", "fabric")
VERSION = os.environ.get("STAND_IN_VERSION", "v1.4.470")
URLS = {
    "LM Studio": "LM_STUDIO_API_URL",
    "Groq": "GROQ_API_BASE_URL",
    "Anthropic": "ANTHROPIC_API_BASE_URL",
    "Ollama": "OLLAMA_API_URL",
}
FLAGS = {"pattern", "session", "raw", "config", "variable", "language", "modelContextLength", "model", "listmodels"}
FLAGS |= {"youtube", "transcript-with-timestamps", "scrape_url", "stream"}
FLAGS |= {"show-metadata"} if VERSION >= "v1.4.380" else set()


def fail(message):
    print(message, file=sys.stdout if VERSION < "v1.4.342" else sys.stderr)
    sys.exit(1)


def pairs(path, separator):
    with open(path, encoding="utf-8") as file:
        split = (line.partition(separator) for line in file if separator in line)
        return {key.strip(): value.strip().strip('"') for key, _, value in split}


def request(url, body=None):
    host, port, path = re.match(r"http://([^:/]+):(\d+)(.*)", url).groups()
    data = json.dumps(body).encode() if body else b""
    head = f"{'POST' if body else 'GET'} {path} HTTP/1.0\r\nContent-Length: {len(data)}\r\n\r\n"
    connection = _socket.socket()
    connection.connect((host.encode(), int(port)))
    connection.sendall(head.encode() + data)
    reply = open(connection.detach(), "rb")  # noqa: SIM115
    status = reply.readline().decode().strip() or fail(f'Post "{url}": EOF')
    while reply.readline().strip():
        pass
    return status.split(" ", 1)[1], reply


def list_models(environment):
    for vendor, variable in URLS.items():
        if variable in environment and vendor != "Anthropic":
            try:
                models = json.load(request(environment[variable] + "/models")[1])["data"]
                yield from (f"{vendor}|{model['id']}" for model in models)
            except OSError:
                print(f"{vendor} dial tcp: connection refused")


def expand(name, text, variables, environment):
    paths = [name] if name[0] in "/.~\\" else []
    roots = (environment.get("CUSTOM_PATTERNS_DIRECTORY"), f"{FOLDER}/patterns")
    paths += [f"{root}/{name}/system.md" for root in roots if root]
    path = next(filter(os.path.isfile, paths), None) or fail(f"could not get pattern {name}")
    with open(path, encoding="utf-8") as file:
        pattern = file.read()
    if "{{input}}" not in pattern:
        pattern = pattern.removesuffix("\n") + "\n{{input}}"
    pattern = pattern.replace("{{input}}", "\0")
    while token := re.search(r"\{\{([^{}]+)\}\}", pattern):
        if token[1].startswith("plugin:sys:env:"):
            pattern = pattern.replace(token[0], environment.get(token[1][15:], ""))
        elif token[1].startswith("plugin:file:read:"):
            with open(token[1][17:], encoding="utf-8") as file:
                pattern = pattern.replace(token[0], file.read())
        elif token[1] in variables:
            pattern = pattern.replace(token[0], variables[token[1]])
        else:
            fail(f"missing required variable: {token[1]}")
    return pattern.replace("\0", text).strip()


def options_for(vendor, flags, config):
    """Each vendor gets its own choice of the options."""
    given = {"temperature": "0.7", "topp": "0.9", "seed": "0"} | config
    sampling = {"temperature": float(given["temperature"]), "top_p": float(given["topp"])}
    thinking = given.get("thinking")
    if vendor == "Ollama":
        context = {"num_ctx": int(flags["modelContextLength"])} if "modelContextLength" in flags else {}
        return {"options": sampling | context} | ({"think": thinking != "off"} if thinking else {})
    if vendor == "Anthropic":
        del sampling["top_p" if sampling["top_p"] == 0.9 else "temperature"]
        budget = {"low": 1024, "medium": 2048, "high": 4096}.get(thinking)
        return sampling | ({"thinking": {"type": "enabled", "budget_tokens": budget}} if budget else {})
    if vendor == "LM Studio":
        return {}
    sampling |= {"seed": int(given["seed"])} if int(given["seed"]) else {}
    effort = {"reasoning_effort": thinking} if thinking in ("low", "medium", "high") else {}
    return effort if "raw" in flags or given.get("raw") == "true" else sampling | effort


def follow(vendor, body, flags):
    """Print a stream. One that is closed early passes for whole, and on Anthropic so does one that breaks off."""
    text = ""
    while (size := body.readline().strip()) not in (b"", b"0"):
        event = json.loads(re.search(rb"\{.*", body.read(int(size, 16) + 2))[0])
        [choice] = event.get("choices") or [event]
        more = choice.get("delta") or choice.get("message") or {}
        print(chunk := more.get("content") or more.get("text") or "", end="", flush=True)
        text += chunk
        if "show-metadata" in flags and ("usage" in event or "usage" in more or event.get("done")):
            print("\n[Metadata] Input: 9 | Output: 9 | Total: 18", file=sys.stderr)
    print(end="\n" if text else "")
    if not size and vendor == "Anthropic":
        print("Stream error: unexpected EOF", end="", file=sys.stderr)
    elif not size and vendor != "Ollama":
        fail("unexpected EOF")
    return text


def send(vendor, model, messages, environment, flags, config):
    vendor = next((name for name in URLS if name.lower() == vendor.lower()), vendor)
    base = environment.get(URLS.get(vendor)) or fail(f" Default Vendor = {vendor}.\n\ncould not find vendor")
    url = base + {"Anthropic": "v1/messages", "Ollama": "/api/chat"}.get(vendor, "/chat/completions")
    options = options_for(vendor, flags, config) | {"stream": "stream" in flags}
    if vendor == "Anthropic":  # only the first system message survives
        later = [message for message in messages[1:] if message["role"] != "system"]
        messages = [{"role": "user", "content": messages[0]["content"]}, *later]
    try:
        status, body = request(url, {"model": model, "messages": messages} | options)
    except OSError:
        fail(f'Post "{url}": dial tcp: connect: connection refused')
    if not status.startswith("200"):
        if "stream" in flags and vendor == "LM Studio":
            time.sleep(3600)
        is_english = (environment.get("LC_ALL") or environment.get("LANG", "en")).startswith("en")
        words = "unexpected status code" if is_english else "Unerwarteter Statuscode"
        fail(f"{words}: {status[:3]}" if vendor == "LM Studio" else f'POST "{url}": {status} {body.read().decode()}')
    if "stream" in flags:
        return follow(vendor, body, flags)
    reply = json.load(body)
    if vendor == "Ollama":
        return reply["message"]["content"]
    return reply["content"][0]["text"] if vendor == "Anthropic" else reply["choices"][0]["message"]["content"]


def fetch(address, has_pattern):
    """Any address is answered from a file, so that no test leaves the machine."""
    if has_pattern:
        fail("this would have been a chat call")
    if not os.path.isfile(path := f"{FOLDER}/fetched/{address.rpartition('/')[2]}"):
        fail("no transcript is available")
    with open(path, encoding="utf-8") as file:
        print(file.read())


def main():
    sys.stdout.reconfigure(encoding="utf-8")
    text = sys.stdin.buffer.read().decode().strip()  # an open pipe blocks even --version
    given = [argument[2:].partition("=")[::2] for argument in sys.argv[1:]]
    flags = dict(given)
    if "version" in flags:
        print(VERSION)
        return
    for flag in flags.keys() - FLAGS:
        fail(f"unknown flag `{flag}'")
    if not os.path.isfile(f"{FOLDER}/.env"):
        fail(f"error loading .env file: open {FOLDER}/.env: no such file or directory")
    environment = pairs(f"{FOLDER}/.env", "=") | os.environ
    if "TMPDIR" in os.environ:
        os.mkdir(f"{os.environ['TMPDIR']}/fabric-patterns-{os.getpid()}")
    config_file = flags.get("config", f"{FOLDER}/config.yaml")
    config = pairs(config_file, ":") if os.path.isfile(config_file) else {}
    if address := flags.get("youtube") or flags.get("scrape_url"):
        fetch(address, has_pattern=bool(config.get("pattern")))
        return
    if "listmodels" in flags:
        print("\n".join(f"\t[{number}]\t{each}" for number, each in enumerate(list_models(environment), 1)))
        return
    if model := flags.get("model") or config.get("model"):
        list(list_models(environment))

    history, path = [], f"{FOLDER}/sessions/{flags.get('session')}.json"
    if "session" in flags and not os.path.exists(path):
        print(f"Creating new session: {flags['session']}")
    elif "session" in flags:
        with open(path, encoding="utf-8") as file:
            history = json.load(file)
    name = os.path.basename(sys.argv[0])
    if pattern := flags.get("pattern") or config.get("pattern") or (name != "fabric" and name):
        variables = dict(value.split(":", 1) for flag, value in given if flag == "variable")
        text = expand(pattern, text, variables, environment)
    language = flags.get("language") or environment.get("LANGUAGE_OUTPUT", "en")
    text += "" if language == "en" else f"\n\nWrite the whole response in the {language} language."
    role = "user" if "raw" in flags or config.get("raw") == "true" or not pattern else "system"
    history += [{"role": "meta", "content": " ".join(sys.argv[1:])}, {"role": role, "content": text}]

    messages = [message for message in history if message["role"] != "meta"]
    vendor, model = environment.get("DEFAULT_VENDOR"), model or environment.get("DEFAULT_MODEL")
    reply = send(vendor, model, messages, environment, flags, config)
    if not reply:
        fail("empty response")
    if "session" in flags:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            json.dump([*history, {"role": "assistant", "content": reply}], file)
    if "stream" not in flags:
        print(reply)


if __name__ == "__main__":
    main()
