"""Edits the installers that dist generated, so that neither installs an archive that it did not verify.

As generated, the shell script skips the check on a system without `sha256sum`, such as an older
macOS, and the PowerShell script has no check.
"""

import argparse
import sys
from pathlib import Path

from crate import PACKAGE

SHELL_SKIP = """\
            if ! check_cmd sha256sum; then
                say "skipping sha256 checksum verification (it requires the 'sha256sum' command)"
                return 0
            fi
            _calculated_checksum="$(sha256sum -b "$_file" | awk '{printf $1}')"
"""

SHELL_CHECK = """\
            if check_cmd sha256sum; then
                _calculated_checksum="$(sha256sum <"$_file" | cut -c1-64)"
            elif check_cmd shasum; then
                _calculated_checksum="$(shasum -a 256 <"$_file" | cut -c1-64)"
            else
                err "cannot verify the download; install sha256sum or shasum, and try again"
            fi
"""

POWERSHELL_DOWNLOAD = "  Invoke-DownloadFile -client $wc -url $url -path $dir_path\n"

# `Get-FileHash` is missing from a Windows PowerShell that PowerShell 7 has started.
POWERSHELL_CHECK = """\
  $hash = [Security.Cryptography.SHA256]::Create().ComputeHash([IO.File]::ReadAllBytes($dir_path))
  if ([BitConverter]::ToString($hash).Replace("-", "") -ne "{checksum}") {{
    throw "checksum mismatch for $artifact_name"
  }}
"""


def replace_once(script: Path, old: str, new: str) -> None:
    """Replaces `old` in `script`. It is an error if dist no longer writes that text exactly once."""
    text = script.read_text(encoding="utf-8")
    if text.count(old) != 1:
        sys.exit(f"error: {script} is not as expected; adapt {__file__} to this dist")
    script.write_text(text.replace(old, new), encoding="utf-8", newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="the folder with the installers and sha256.sum"
    )
    folder: Path = parser.parse_args().folder

    lines = (folder / "sha256.sum").read_text(encoding="utf-8").splitlines()
    windows_lines = [line for line in lines if line.endswith(".zip")]
    if len(windows_lines) != 1:
        sys.exit(f"error: expected one archive for Windows; adapt {__file__}")
    check = POWERSHELL_CHECK.format(checksum=windows_lines[0].split()[0])

    installer = f"{PACKAGE['name']}-installer"
    replace_once(folder / f"{installer}.sh", SHELL_SKIP, SHELL_CHECK)
    replace_once(
        folder / f"{installer}.ps1", POWERSHELL_DOWNLOAD, POWERSHELL_DOWNLOAD + check
    )


if __name__ == "__main__":
    main()
