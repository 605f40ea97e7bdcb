"""Seeded logs of several programs. Each has one rare event, at entry 150."""

import json
import random
from datetime import datetime, timedelta

START = datetime(2026, 3, 4, 9)
RARE = 150
USERS = ["root", "admin", "git", "oracle", "test", "pi", "ubuntu"]
PYTHON_TRACE = """
Traceback (most recent call last):
  File "/app/pay.py", line 41, in charge
    gateway.send(order)
gateway.CardDeclined: limit reached"""
JAVA_TRACE = (
    "\njava.lang.IllegalStateException: no connection"
    + "\n\tat org.shop.Pool.take(Pool.java:88)" * 20
    + "\nCaused by: java.net.SocketException: pool is drained"
    + "\n\tat java.net.Socket.connect(Socket.java:12)" * 20
)


def sshd(time, chance, is_rare):
    who = f"for {chance.choice(USERS)} from 203.0.113.{chance.choice([9, 9, 9, 20])}"
    said = "Accepted password for deploy from 203.0.113.9" if is_rare else f"Failed password {who}"
    return f"{time:%b %e %T} web sshd[{chance.randrange(9999)}]: {said} port {chance.randrange(60000)} ssh2"


def nginx(time, chance, is_rare):
    word = "".join(chance.choices("abcdefghij", k=7))
    usual = [f'GET /boats/{chance.randrange(999)}?q={word} HTTP/1.1" 200', f'GET /{word}.php HTTP/1.1" 404']
    said = 'GET /boats/7 HTTP/1.1" 502' if is_rare else chance.choice(usual)
    client = f"198.51.100.{chance.randrange(9)}"
    return f'{client} - - [{time:%d/%b/%Y:%T} +0000] "{said} {chance.randrange(9999)} "-" "Chrome/120.0.0.0"'


def json_lines(time, chance, is_rare):
    said = {"level": "error", "msg": "disk is full"} if is_rare else {"level": "info", "msg": "request served"}
    fields = {"user": chance.choice(USERS), "http": {"status": 200}, "duration_ms": chance.randrange(900)}
    return json.dumps({"time": f"{time.isoformat()}Z", **said, **fields})


def journald(time, chance, is_rare):
    said = "Out of memory: Killed process 77" if is_rare else f"Started Session {chance.randrange(999)} of user pi."
    micros = (time - datetime(1970, 1, 1)) // timedelta(microseconds=1)
    return json.dumps({"__REALTIME_TIMESTAMP": str(micros), "PRIORITY": "3" if is_rare else "6", "MESSAGE": said})


def python(time, chance, is_rare):
    said = f"ERROR pay: charge went wrong{PYTHON_TRACE}" if is_rare else f"INFO pay: order {chance.randrange(999)} paid"
    return f"{time},123 - {said}"


def java(time, chance, is_rare):
    said = f"ERROR [main] - gave up{JAVA_TRACE}" if is_rare else f"INFO [main] Pool - {chance.randrange(99)}ms idle"
    return f"{time:%d-%b-%Y %T}.004 {said}"


def windows(time, chance, is_rare):
    said = "Error\tDisk\t7\tThe device has a bad block." if is_rare else "Information\tSCM\t7036\tThe service runs."
    return f"{time.month}/{time.day}/{time:%Y %I:%M:%S %p}\t{said}"


def kubernetes(time, chance, is_rare):
    said = "Back-off restarting container" if is_rare else "SyncLoop UPDATE"
    pod = "".join(chance.choices("bcdfgh2456", k=5))
    return f'{"E" if is_rare else "I"}{time:%m%d %T}.123456    1 kubelet.go:24] "{said}" pod="shop/web-7d9-{pod}"'


def logfmt(time, chance, is_rare):
    said = 'level=warn msg="certificate expires soon"' if is_rare else 'level=info msg="job done"'
    queue, host = ("".join(chance.choices("klmnopq", k=6)) for _ in range(2))
    return f'time="{time.isoformat()}+01:00" {said} queue={queue} host={host}'


def log(program, entries=400):
    chance = random.Random(0)
    return "\n".join(program(START + timedelta(seconds=7 * n), chance, n == RARE) for n in range(entries))
