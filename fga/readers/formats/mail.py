"""Mail, as one message, a mailbox or Outlook's MSG: who wrote what and when, without the attachments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from typing import TYPE_CHECKING, cast

from fga.readers.file import File, check_size
from fga.readers.formats import html
from fga.readers.formats.writing import finished, iso_date
from fga.sources.source import Source
from fga.text import regex

if TYPE_CHECKING:
    from email.message import EmailMessage

_HEADERS = regex(rb"(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t]+\S.*\n)*+)++")
_FROM = regex(rb"(?im)^from:")
_FROM_A_PROGRAM = regex(rb"(?im)^(?:mime-version|message-id|received|content-type):")
_NEXT_MESSAGE = regex(rb"(?m)^From \S+(?: \S+ \S+)? +\w{3} \w{3} [ \d]\d .*\n(?=[\w-]+:)")
"""Mailman writes the address as `name at host`, with the `at` in the list's language."""
_PADDING = regex(rb"(?m)(?:^|(?<==))[ \t]++(?=\r?$)")
"""Spaces that would hide the end of the headers, or a soft line break."""
_LONGEST_HEADER = 4000
_OLE, _MSG_STREAM = b"\xd0\xcf\x11\xe0", "__substg1.0_".encode("utf-16-le")


def read(file: File) -> Source | None:
    if not (messages := _from_outlook(file) or _from_mime(file)):
        return None
    text = finished("\n\n".join(block for message in messages for block in _message(message, file)))
    title, date = (_header(messages[0], "Subject"), _date(messages[0])) if len(messages) == 1 else ("", "")
    return Source(file.name, text, title=title, date=date)


def _from_mime(file: File) -> list[EmailMessage]:
    """Mail that was pasted from a screen has none of a program's headers, and stays plain text."""
    data = file.data.removeprefix(b"\xef\xbb\xbf").lstrip()
    is_named = file.suffix in (".eml", ".mbox")
    if is_named and (b"\0" in data[:8] or b"\n" not in data):  # as UTF-16, or with bare carriage returns
        data = file.text.encode()
    headers = _HEADERS.match(data[:200_000])
    is_saved = is_named or _NEXT_MESSAGE.match(data)
    if not headers or not _FROM.search(headers[0]) or not (is_saved or _FROM_A_PROGRAM.search(headers[0])):
        return []
    from email import message_from_bytes
    from email.policy import default

    # The standard library parses a header each time that it is used, and takes quadratic time over some.
    parsed = cache(lambda name, text: default.header_factory(name, text[:_LONGEST_HEADER].rstrip()))
    policy = default.clone(header_factory=parsed)
    data = _PADDING.sub(b"", data)
    pieces = filter(None, _NEXT_MESSAGE.split(data)) if data.startswith(b"From ") else [data]
    return [message_from_bytes(piece, policy=policy) for piece in pieces]


def _from_outlook(file: File) -> list[EmailMessage]:
    if not (file.data.startswith(_OLE) and _MSG_STREAM in file.data):
        return []
    from email.message import EmailMessage
    from email.utils import format_datetime

    from olefile import OleFileIO  # type: ignore[import-untyped]
    from oxmsg import Message
    from oxmsg.domain.constants import PID_DISPLAY_CC, PID_DISPLAY_TO, PID_RECIPIENT_TYPE, PID_RTF_COMPRESSED

    with OleFileIO(BytesIO(file.data)) as ole:  # streams may share their bytes, and oxmsg loads them all
        check_size(sum(map(ole.get_size, ole.listdir())), file.name)
    saved, message = Message.load(file.data), EmailMessage()
    date = saved.sent_date and format_datetime(saved.sent_date)
    headers = {"Subject": saved.subject, "From": saved.sender, "Date": date}
    for name, role, summary in (("To", 1, PID_DISPLAY_TO), ("Cc", 2, PID_DISPLAY_CC)):
        people = [each for each in saved.recipients if each.properties.int_prop_value(PID_RECIPIENT_TYPE) == role]
        listed = ", ".join(f"{each.name} <{each.email_address}>".removesuffix(" <>") for each in people)
        headers[name] = listed or saved.properties.str_prop_value(summary)
    for name, text in headers.items():
        message.set_raw(name, (text or "")[:_LONGEST_HEADER])
    message.set_content(saved.body or "")
    if saved.html_body:
        message.add_alternative(saved.html_body, subtype="html")
    elif not saved.body and saved.properties.binary_prop_value(PID_RTF_COMPRESSED):
        file.left_out.add("its text, which is only there as RTF (save the mail as text)")
    for attachment in saved.attachments:
        file.left_out.add(f"the attachment {attachment.file_name or 'without a name'}")
    return [message]


def _message(message: EmailMessage, file: File) -> Iterator[str]:
    if subject := _header(message, "Subject"):
        yield f"# {subject}"
    yield "\n".join(f"{name}: {text}" for name in ("From", "To", "Cc", "Date") if (text := _header(message, name)))
    yield from _body(message, file)


def _body(part: EmailMessage, file: File) -> Iterator[str]:
    kind = part.get_content_type()
    inner = cast("list[EmailMessage]", part.get_payload()) if part.is_multipart() else []
    if kind == "message/rfc822":
        for forwarded in inner:
            yield from _message(forwarded, file)
    elif inner:
        for each in [_preferred(inner)] if kind == "multipart/alternative" else inner:
            yield from _body(each, file)
    elif part.is_attachment() or part.get_filename() or not kind.startswith(("text/plain", "text/html", "multi")):
        file.left_out.add(f"the attachment {part.get_filename() or f'of type {kind}'}")
    elif kind == "text/html":
        yield html.as_markdown(_text(part, file), file)
    elif str(part.get_param("format")).lower() == "flowed":  # a space at a line's end says that it goes on
        yield re.sub(r"(?<!^--) \r?\n(?=[^>\r\n])", "" if part.get_param("delsp") == "yes" else " ", _text(part, file))
    else:
        yield _text(part, file)


def _text(part: EmailMessage, file: File) -> str:
    return file.decode(cast(bytes, part.get_payload(decode=True) or b""), part.get_content_charset())


def _preferred(alternatives: list[EmailMessage]) -> EmailMessage:
    """A mail program shows the HTML, and the plain text may only point to it. Without the extra, that has to do."""
    order = ["multipart/related", "multipart/mixed", "text/html"] * bool(find_spec("selectolax")) + ["text/plain"]
    return next((each for kind in order for each in alternatives if each.get_content_type() == kind), alternatives[0])


def _header(message: EmailMessage, name: str) -> str:
    """Decoded, but otherwise as it was written: the parser of addresses drops what it finds malformed."""
    raw = next((text for key, text in message.raw_items() if key.lower() == name.lower()), "")
    return " ".join(str(message.policy.header_fetch_parse("Subject", raw)).split())


def _date(message: EmailMessage) -> str:
    from email.utils import parsedate

    return iso_date("{}-{}-{}".format(*parts)) if (parts := parsedate(_header(message, "Date"))) else ""
