"""A Jupyter notebook: its text, its code, and what the code printed."""

import json  # orjson refuses the NaN that outputs may hold
import re
from collections.abc import Iterator
from typing import Any

from fga.readers.file import File, LeftOut
from fga.readers.formats.markdown import visible
from fga.readers.formats.writing import finished
from fga.sources.source import Source
from fga.text import fenced, regex

_OPENING = regex(r'\s*\{\s*"(?:cells|metadata|nbformat)"')


def read(file: File) -> Source | None:
    if not file.text or not (file.suffix == ".ipynb" or (_OPENING.match(file.text) and '"cell_type"' in file.text)):
        return None
    notebook = json.loads(file.text)
    about = notebook.get("metadata", {})
    stated = about.get("language_info", {}).get("name") or about.get("kernelspec", {}).get("language")
    language = re.sub(r"[^\w+#]", "", stated or "python").lower()
    blocks = (block for cell in notebook["cells"] for block in _cell(cell, language, file.left_out))
    return Source(file.name, finished("\n\n".join(blocks)))


def _cell(cell: dict[str, Any], language: str, left_out: LeftOut) -> Iterator[str]:
    if source := "".join(cell.get("source") or "").strip("\n"):
        yield fenced(source, language) if cell.get("cell_type") == "code" else visible(source, left_out)
    left_out.update("picture" for _ in cell.get("attachments") or ())
    for output in cell.get("outputs", ()):
        forms = output.get("data", {})
        text = "".join(output.get("text") or forms.get("text/plain", ""))
        if any(form.startswith("image/") for form in forms):
            left_out["picture"] += 1
        elif "text/markdown" in forms:
            yield visible("".join(forms["text/markdown"]), left_out)
        elif "ename" in output:
            yield fenced(f"{output['ename']}: {output.get('evalue', '')}")
        elif text and not text.startswith("<IPython."):
            # A progress bar draws itself again after each carriage return.
            yield fenced("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.rstrip().split("\n")))
        elif forms:
            left_out["HTML or interactive output"] += 1
