"""A stand-in for the fabric program, with the traps that docs/fabric.md lists.

test_contract.py runs the same tests against this and against real fabric, which keeps it honest.
It starts for every call, so it imports little and speaks HTTP by hand.
"""

import _socket
import json
import os
import re
import sys

FOLDER = os.path.join(os.environ["HOME"], ".config", "fabric")
VERSION = os.environ.get("STAND_IN_VERSION", "v1.4.470")
URLS = {
    "LM Studio": "LM_STUDIO_API_URL",
    "Groq": "GROQ_API_BASE_URL",
    "Anthropic": "ANTHROPIC_API_BASE_URL",
    "Ollama": "OLLAMA_API_URL",
}
FLAGS = {"pattern", "session", "raw", "config", "variable", "language", "modelContextLength", "model", "listmodels"}
FLAGS |= {"youtube", "transcript-with-timestamps", "scrape_url"}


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
    with open(connection.detach(), "rb") as reply:
        head, _, text = reply.read().decode().partition("\r\n\r\n")
    if not head:
        fail(f'Post "{url}": EOF')
    return head.split("\r\n")[0].split(" ", 1)[1], text


def list_models(environment):
    for vendor, variable in URLS.items():
        if variable in environment and vendor != "Anthropic":
            try:
                models = json.loads(request(environment[variable] + "/models")[1])["data"]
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


def send(vendor, model, messages, environment, context):
    vendor = next((name for name in URLS if name.lower() == vendor.lower()), vendor)
    base = environment.get(URLS.get(vendor)) or fail(f" Default Vendor = {vendor}.\n\ncould not find vendor")
    url = base + {"Anthropic": "v1/messages", "Ollama": "/api/chat"}.get(vendor, "/chat/completions")
    options = {"options": {"num_ctx": int(context)}} if vendor == "Ollama" and context else {}
    if vendor == "Anthropic":  # only the first system message survives
        later = [message for message in messages[1:] if message["role"] != "system"]
        messages = [{"role": "user", "content": messages[0]["content"]}, *later]
    try:
        status, text = request(url, {"model": model, "messages": messages} | options)
    except OSError:
        fail(f'Post "{url}": dial tcp: connect: connection refused')
    if not status.startswith("200"):
        is_english = (environment.get("LC_ALL") or environment.get("LANG", "en")).startswith("en")
        words = "unexpected status code" if is_english else "Unerwarteter Statuscode"
        fail(f"{words}: {status[:3]}" if vendor == "LM Studio" else f'POST "{url}": {status} {text}')
    reply = json.loads(text)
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
    role = "user" if "raw" in flags or not pattern else "system"
    history += [{"role": "meta", "content": " ".join(sys.argv[1:])}, {"role": role, "content": text}]

    messages = [message for message in history if message["role"] != "meta"]
    vendor, model = environment.get("DEFAULT_VENDOR"), model or environment.get("DEFAULT_MODEL")
    reply = send(vendor, model, messages, environment, flags.get("modelContextLength"))
    if not reply:
        fail("empty response")
    if "session" in flags:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            json.dump([*history, {"role": "assistant", "content": reply}], file)
    print(reply)


if __name__ == "__main__":
    main()
