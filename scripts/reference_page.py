"""Usage: reference_page.py PLANTED PAGE. Rewrites the page's last section from the help texts."""

import re
import subprocess
import sys
from pathlib import Path

MARK = "## Flags\n"


def main(program: str, page: Path) -> None:
    def help_of(*words: str) -> str:
        return subprocess.check_output([program, *words, "--help"], text=True)

    commands = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", help_of(), re.M)
    sections = [f"\n### {name}\n\n```text\n{help_of(*name.split())}```\n" for name in commands]
    introduction = page.read_text().partition(MARK)[0]
    page.write_text(f"{introduction}{MARK}\n`make docs` writes this section.\n{''.join(sections)}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
