"""Compare fga's estimate of tokens with a real tokenizer's count.

    python scripts/score_tokens.py TOKENIZER FILE...

TOKENIZER is a Hugging Face `tokenizer.json`, which needs `tokenizers`, or a file of ranks such as Llama 3's
`tokenizer.model` in Meta's `llama-models` package, which needs `tiktoken`. fga itself needs neither.
The exit status is 1 if an estimate is more than 10% under or 25% over.
"""

import argparse
import sys
from base64 import b64decode
from collections.abc import Callable
from pathlib import Path

from fga.text import tokens

# How cl100k and Llama 3 part a text before they merge its bytes. A file of ranks does not say.
PIECES = "|".join(
    [
        r"(?i:'(?:[sdmt]|ll|ve|re))",
        r"[^\r\n\p{L}\p{N}]?\p{L}+",
        r"\p{N}{1,3}",
        r" ?[^\s\p{L}\p{N}]+[\r\n]*",
        r"\s*[\r\n]+",
        r"\s+(?!\S)",
        r"\s+",
    ]
)


def counter(path: Path) -> Callable[[str], int]:
    if path.suffix == ".json":
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(path))
        return lambda text: len(tokenizer.encode(text, add_special_tokens=False).ids)
    from tiktoken import Encoding

    ranks = {b64decode(token): int(rank) for token, rank in map(bytes.split, path.read_bytes().splitlines())}
    encoding = Encoding(path.name, pat_str=PIECES, mergeable_ranks=ranks, special_tokens={})
    return lambda text: len(encoding.encode(text))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tokenizer", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    count = counter(arguments.tokenizer)
    print(f"{'real':>9} {'estimate':>9} ratio")
    ratios = []
    for path in arguments.files:
        text = path.read_text("utf-8", errors="replace")
        if real := count(text):
            ratios.append(tokens(text) / real)
            print(f"{real:9,} {tokens(text):9,} {ratios[-1]:5.2f} {path.name}")
    return int(not all(0.9 <= ratio <= 1.25 for ratio in ratios))


if __name__ == "__main__":
    sys.exit(main())
