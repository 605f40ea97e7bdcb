"""Make the README's picture from a session's page.

fga session export -o page.html && python scripts/screenshot.py page.html
"""

import argparse
import shutil
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import ViewportSize, sync_playwright

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
WINDOW = ViewportSize(width=1280, height=800)
MOST_BYTES = 200_000


def photograph(page_file: Path, finding: str) -> Image.Image:
    """The page after a click on the first citation of the finding that has these words."""
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport=WINDOW, device_scale_factor=1.5)
        page.goto(page_file.resolve().as_uri())
        citations = page.locator(".finding", has_text=finding).locator(".cite")
        if not citations.count():
            raise SystemExit(
                f"{page_file} has no cited finding" + (f" with the words {finding!r}." if finding else ".")
            )
        citations.first.click()
        return Image.open(BytesIO(page.screenshot())).convert("RGB")


def small_png(picture: Image.Image) -> bytes:
    """With as many colours as fit the limit."""
    for colours in (256, 128, 64, 32, 16):
        picture.quantize(colours, Image.Quantize.MAXCOVERAGE).save(png := BytesIO(), "PNG", optimize=True)
        if png.tell() < MOST_BYTES:
            return png.getvalue()
    raise SystemExit(f"The picture does not fit in {MOST_BYTES:,} bytes. Try a page with less text.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("page", type=Path, help="a page from `fga session export`")
    parser.add_argument("--finding", default="", help="words of the finding whose source to show (default: the first)")
    parser.add_argument("-o", "--output", type=Path, default=PICTURE)
    arguments = parser.parse_args()
    if not arguments.page.is_file():
        parser.error(f"there is no file {arguments.page}")
    size = arguments.output.write_bytes(small_png(photograph(arguments.page, arguments.finding)))
    print(f"Wrote {arguments.output} ({size:,} bytes)")


if __name__ == "__main__":
    main()
