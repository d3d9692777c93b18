"""Packs a steward binary as its platform's npm package, and packs the root package. It needs npm."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from crate import (
    PACKAGE,
    RELEASE_TARGETS,
    ROOT,
    Request,
    host_target,
    read_request,
    run,
    shared_facts,
)

SOURCE = ROOT / "packaging" / "npm"

# These give Node's `process.platform` and `process.arch` for the parts of a target.
PLATFORMS = {"linux": "linux", "darwin": "darwin", "windows": "win32"}
ARCHITECTURES = {"x86_64": "x64", "aarch64": "arm64"}


def node_names(target: str) -> tuple[str, str]:
    """Returns what Node calls the system and the processor of `target`."""
    processor, _vendor, system, *_environment = target.split("-")
    return PLATFORMS[system], ARCHITECTURES[processor]


def package_name(target: str) -> str:
    """Returns the name of the package for `target`, which the launcher and the hooks look for."""
    return "-".join([PACKAGE["name"], *node_names(target)])


def common_fields() -> dict[str, Any]:
    """Returns the fields of `package.json` that come from Cargo.toml."""
    fields = shared_facts()
    if address := fields.get("repository"):
        fields["repository"] = {"type": "git", "url": f"git+{address}.git"}
    return fields


def pack_root(folder: Path, out: Path) -> None:
    """Packs the package that users install."""
    shutil.copytree(SOURCE, folder)
    shutil.copy(ROOT / "README.md", folder)

    manifest = common_fields()
    manifest |= json.loads((SOURCE / "package.json").read_text(encoding="utf-8"))
    manifest["optionalDependencies"] = {
        package_name(target): PACKAGE["version"] for target in RELEASE_TARGETS
    }
    pack(manifest, folder, out)


def pack_platform(request: Request, folder: Path) -> None:
    """Packs the package that holds the binary."""
    binary = folder / "bin" / request.binary_name
    binary.parent.mkdir(parents=True)
    shutil.copyfile(request.binary, binary)
    binary.chmod(0o755)

    target = request.target or host_target()
    platform, architecture = node_names(target)
    # There is no `libc`, because a release's Linux binaries are static.
    manifest = common_fields() | {
        "name": package_name(target),
        "description": f"The binary of {PACKAGE['name']} for {platform} on {architecture}",
        "os": [platform],
        "cpu": [architecture],
        # Yarn's Plug'n'Play would leave the binary in a zip file, where it cannot be run.
        "preferUnplugged": True,
    }
    pack(manifest, folder, request.out)


def pack(manifest: dict[str, Any], folder: Path, out: Path) -> None:
    """Makes a package of `folder` in `out`, and prints its path."""
    shutil.copy(ROOT / "LICENSE", folder)
    text = json.dumps(manifest, indent=2) + "\n"
    (folder / "package.json").write_text(text, encoding="utf-8")

    # On Windows it is `npm.cmd`, which only a search of PATH finds.
    npm = shutil.which("npm") or "npm"
    name = run([npm, "pack", "--loglevel=warn", f"--pack-destination={out}"], folder)
    print(out / name.strip())


def main() -> None:
    request = read_request(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        pack_platform(request, Path(temporary) / "platform")
        pack_root(Path(temporary) / "root", request.out)


if __name__ == "__main__":
    main()
