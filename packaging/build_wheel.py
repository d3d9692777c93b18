"""Packs a steward binary as a wheel for PyPI. It needs maturin and cargo."""

import json
import shutil
import tempfile
from pathlib import Path

from crate import ROOT, Request, read_request, run, shared_facts

# A static binary runs with either C library, so its wheel has the oldest tag of each.
STATIC_LINUX_TAGS = ["manylinux_2_17", "musllinux_1_1"]


def stage(request: Request, folder: Path) -> None:
    """Fills `folder` with the project that maturin builds."""
    shutil.copytree(ROOT / "packaging" / "pypi", folder)
    for name in ["README.md", "LICENSE"]:
        shutil.copy(ROOT / name, folder)

    # JSON's strings and lists are valid TOML.
    with (folder / "Cargo.toml").open("a", encoding="utf-8") as manifest:
        for key, value in shared_facts().items():
            if key != "name":
                manifest.write(f"{key} = {json.dumps(value)}\n")

    binary = folder / "data" / "scripts" / request.binary_name
    binary.parent.mkdir(parents=True)
    shutil.copyfile(request.binary, binary)
    binary.chmod(0o755)


def platform_flags(target: str | None) -> list[str]:
    """Returns the flags that tell maturin which systems the wheel is for."""
    if target is None:
        # PyPI refuses this tag, which promises nothing about the C library.
        return ["--compatibility", "linux"]
    if target.endswith("-musl"):
        return ["--target", target, "--compatibility", *STATIC_LINUX_TAGS]
    return ["--target", target]


def main() -> None:
    request = read_request(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary) / "pypi"
        stage(request, folder)

        command = ["maturin", "build", "--release", "--out", str(request.out)]
        run(command + platform_flags(request.target), folder)


if __name__ == "__main__":
    main()
