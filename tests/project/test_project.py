"""The promises that the project makes about itself."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import BUILD, DATA, DECODER, IS_SANITISED, ROOT, planted


@pytest.mark.parametrize("library", [["-D", "libplanted.so"], ["-g", "libplanted.a"]])
def test_the_libraries_export_the_headers_functions_and_nothing_else(library):
    headers = "".join(path.read_text() for path in (ROOT / "include/planted").iterdir())
    declared = set(re.findall(r"^PLANTED_API[^(]*\b(planted_\w+)\(", headers, re.M))
    listing = subprocess.check_output(
        ["nm", "--defined-only", library[0], BUILD / library[1]], text=True
    )
    assert set(re.findall(r" [A-Z] (\w+)$", listing, re.M)) == declared
    # A released name may never leave this list.
    assert declared == set((DATA / "symbols.txt").read_text().split())


@pytest.mark.skipif(IS_SANITISED, reason="Python cannot load a sanitised library")
def test_the_reference_page_and_the_headers_show_todays_schemas():
    for folder in ("docs", "include"):
        shutil.copytree(ROOT / folder, folder)
    subprocess.run([sys.executable, ROOT / "scripts/write_docs.py", BUILD, "."], check=True)
    for path in (Path("docs/reference.md"), *Path("include/planted").iterdir()):
        assert path.read_text() == (ROOT / path).read_text(), "run: make docs"


@pytest.mark.parametrize(
    "page", ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]
)
def test_the_docs_commands_run_and_their_links_resolve(page):
    text = (ROOT / page).read_text()
    for target in re.findall(r"\]\(([^)#]+)", text):
        assert (ROOT / page).parent.joinpath(target).exists(), target
    Path("examples").symlink_to(ROOT / "examples")
    planted("simulate", "spike", "--prior", DECODER, "--out", "samples.npy")
    Path("data.npy").write_bytes(Path("samples.npy").read_bytes())
    for block in re.findall(r"```sh\n(.*?)```", text, re.S):
        for command in re.findall(r"^(?:build/)?planted (.*)", block, re.M):
            # A few images stand in for Debian's 60,000.
            planted(
                *(
                    DATA / "garments.npy" if "ubyte" in word else shlex.quote(word)
                    for word in shlex.split(command, comments=True)
                )
            )


def test_the_demo_recovers_its_garment():
    shown = subprocess.check_output(
        [ROOT / "examples/demo.sh", BUILD / "planted", "demo"], text=True
    )
    three, one = np.array(re.findall(r"cosine with truth +([\d.]+) \(PCA: ([\d.]+)", shown), float)
    assert three[0] > 0.9 > 0.6 > three[1]
    assert one[0] > 0.85 > 0.3 > one[1]
