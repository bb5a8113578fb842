"""Usage: add_licences.py FOLDER. Gives an unpacked wheel the licence of each library in it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

COMMON = Path("/usr/share/common-licenses")


def package_of(library: Path) -> str:
    """auditwheel has put a hash into the library's name."""
    name = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name)
    return subprocess.check_output(["dpkg-query", "--search", f"*/{name}"], text=True).split(":")[0]


def main(wheel: Path) -> None:
    [folder] = (info / "licenses" for info in wheel.glob("*.dist-info"))
    packages = {path.name: package_of(path) for path in sorted(wheel.glob("*.libs/*"))}
    for package in packages.values():
        shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / package)
    # Debian's files only point to the full text of the commonest licences.
    for notice in list(folder.iterdir()):
        for name in re.findall(rf"{COMMON}/([\w.-]*\w)", notice.read_text(errors="replace")):
            if (COMMON / name).exists():
                shutil.copyfile(COMMON / name, folder / name)
    lines = [f"{library} {package}\n" for library, package in packages.items()]
    heading = (
        "# Each embedded library, and the Debian package that has its source and its licence.\n"
    )
    (folder / "INDEX").write_text(heading + "".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
