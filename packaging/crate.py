"""What the packages take from Cargo.toml, and the command line that their builders share."""

import argparse
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
MANIFEST = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))
PACKAGE: dict[str, Any] = MANIFEST["package"]
RELEASE_TARGETS: list[str] = MANIFEST["workspace"]["metadata"]["dist"]["targets"]


@dataclass(frozen=True)
class Request:
    """A binary to pack, and the folder to put the result in."""

    binary: Path
    out: Path
    target: str | None
    """The binary's target. With `None`, the package is only for trials on this system."""

    @property
    def binary_name(self) -> str:
        """The name that the binary has in a package."""
        is_windows = "windows" in (self.target or host_target())
        return "steward.exe" if is_windows else "steward"


def read_request(description: str | None) -> Request:
    """Parses the command line, and makes the output folder."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("binary", type=Path, help="the steward binary to pack")
    parser.add_argument(
        "--target",
        choices=RELEASE_TARGETS,
        help="the binary's target (default: this system, for trials only)",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=ROOT / "target" / "packages",
        help="the folder to write to (default: target/packages)",
    )
    arguments = parser.parse_args()
    if not arguments.binary.is_file():
        parser.error(f"{arguments.binary} is not a file; build steward first")

    arguments.out.mkdir(parents=True, exist_ok=True)
    return Request(arguments.binary, arguments.out.resolve(), arguments.target)


def shared_facts() -> dict[str, Any]:
    """Returns the keys of `[package]` that every package repeats under the same name."""
    keys = ["name", "version", "description", "license", "keywords", "repository"]
    return {key: PACKAGE[key] for key in keys if key in PACKAGE}


def host_target() -> str:
    """Returns the target of this system."""
    return run(["rustc", "--print", "host-tuple"], ROOT).strip()


def run(command: list[str], folder: Path) -> str:
    """Runs a command in `folder`, and returns its output. If it fails, so does this program."""
    try:
        result = subprocess.run(
            command, cwd=folder, check=True, text=True, stdout=subprocess.PIPE
        )
    except FileNotFoundError:
        sys.exit(f"error: {command[0]} is not on PATH; install it and try again")
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
    return result.stdout
