"""Find fabric and read its configuration as fabric itself would, without running it."""

import os
import re
import shutil
from functools import cached_property
from pathlib import Path
from typing import Any

from fga.engines.fabric import env_file
from fga.errors import FgaError

INSTALL_HINT = "Install it from github.com/danielmiessler/fabric, or name the program in FGA_FABRIC."


def folder() -> Path:
    # Fabric ignores XDG_CONFIG_HOME.
    return Path.home() / ".config" / "fabric"


def find_binary(named: str | None) -> str | None:
    found = shutil.which(os.path.expanduser(named)) if named else shutil.which("fabric") or shutil.which("fabric-ai")
    if named and not found:
        raise FgaError(f"The fabric program '{named}' cannot be run.", "Correct or unset FGA_FABRIC.")
    return found and os.path.abspath(found)


class FabricHome:
    @cached_property
    def environment(self) -> dict[str, str]:
        """Environment variables beat the .env file."""
        path = folder() / ".env"
        saved = env_file.parse(path.read_text("utf-8", "replace")) if path.is_file() else {}
        return {name: value for name, value in saved.items() if value} | dict(os.environ)

    @cached_property
    def options(self) -> dict[str, Any]:
        """The user's config.yaml, which fabric applies without a word."""
        path = folder() / "config.yaml"
        if not path.is_file():
            return {}
        import yaml

        try:
            options = dict(yaml.safe_load(path.read_bytes()) or {})
            spelt = dict(yaml.load(path.read_bytes(), yaml.BaseLoader) or {})
        except (yaml.YAMLError, TypeError, ValueError):
            raise FgaError(f"{path} is not a YAML mapping.", "Mend or remove it.") from None
        # Fabric reads these as text, where PyYAML takes `off` for false and `4.10` for a number.
        return options | {
            key: spelt[key] for key in ("thinking", "model", "vendor") if options.get(key) is not None and key in spelt
        }

    def patterns(self) -> dict[str, Path]:
        """Installed patterns by name. Custom ones hide stock ones."""
        roots = [folder() / "patterns"]
        if custom := self.environment.get("CUSTOM_PATTERNS_DIRECTORY"):
            roots.append(Path(custom).expanduser())
        return {path.parent.name: path for root in roots for path in root.glob("*/system.md")}

    def redact(self, text: str) -> str:
        """An error's text without keys, which providers echo, and without this machine's paths."""
        for name, value in self.environment.items():
            if len(value) >= 6 and re.search("KEY|TOKEN|SECRET|PASSWORD", name):
                text = text.replace(value, "[redacted]")
        text = re.sub(
            r"\b(?:sk-|gsk_|xai-|AIza)[\w*-]{8,}|(?<=[?&]key=)[^&\s\"]+|(?<=://)[^/\s]+(?=@)", "[redacted]", text
        )
        return text.replace(str(Path.home()) + os.sep, "~" + os.sep)
