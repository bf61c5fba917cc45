"""Pack the server and the integration into addon/bundle/.

The Supervisor builds the add-on from addon/ alone, so that folder has to carry both.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).resolve().parent.parent
BUNDLE = ROOT / "addon" / "bundle"
SERVER = ROOT / "wyoming_eveflow"
INTEGRATION = ROOT / "custom_components" / "eveflow"


def git_files(*arguments: str | Path) -> list[Path]:
    listing = subprocess.check_output(["git", "ls-files", "-z", *arguments], cwd=ROOT)
    return [ROOT / os.fsdecode(name) for name in listing.split(b"\0") if name]


def build(folder: Path) -> None:
    """Write the bundle. Equal sources give equal bytes: nothing records a time or an owner."""
    if strays := git_files("--others", "--exclude-per-directory=.gitignore", SERVER, INTEGRATION):
        problem = "No clone would make the same bundle. Add these to git, or remove them:"
        sys.exit("\n  ".join([problem, *map(str, strays)]))
    os.environ.pop("SOURCE_DATE_EPOCH", None)
    list(WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"]))
    shutil.copyfile(ROOT / "constraints.txt", folder / "constraints.txt")
    with zipfile.ZipFile(folder / "integration.zip", "w") as archive:
        for path in filter(Path.is_file, git_files(INTEGRATION)):
            entry = zipfile.ZipInfo(path.relative_to(INTEGRATION).as_posix())
            archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)


def contents(folder: Path) -> dict[str, bytes]:
    """Every file of a bundle, unpacked, since builds of zlib compress differently."""
    found = {}
    for path in folder.glob("*"):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                found |= {f"{path.name}/{name}": archive.read(name) for name in archive.namelist()}
        else:
            found[path.name] = path.read_bytes()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(prog="script/bundle", description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the bundle is stale")
    check = parser.parse_args().check
    with tempfile.TemporaryDirectory() as scratch:
        fresh = Path(scratch, "bundle")
        fresh.mkdir()
        build(fresh)
        stale = sorted({name for name, _ in contents(fresh).items() ^ contents(BUNDLE).items()})
        if not stale:
            print("addon/bundle is current.")
        elif check:
            sys.exit("\n  ".join(["addon/bundle is stale; run script/bundle. Changed:", *stale]))
        else:
            shutil.rmtree(BUNDLE, ignore_errors=True)
            shutil.copytree(fresh, BUNDLE)
            print("Rebuilt addon/bundle.")


if __name__ == "__main__":
    main()
