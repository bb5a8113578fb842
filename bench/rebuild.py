"""A scratch copy of the project, in which a constant can be changed and the library rebuilt."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common import ROOT


class Copy:
    def __init__(self, folder: Path) -> None:
        self.root, self.build = folder / "tree", folder / "tree/build"
        shutil.copytree(ROOT, self.root, ignore=shutil.ignore_patterns("build*", ".git"))
        self._cmake(self.root, "-B", self.build, "-GNinja")

    def _cmake(self, *arguments: object) -> None:
        subprocess.run(["cmake", *map(str, arguments)], check=True, capture_output=True)

    def make(self, target: str) -> None:
        self._cmake("--build", self.build, "--target", target)

    def _find(self, file: str, name: str) -> re.Match[str]:
        (found,) = re.finditer(rf"\b{name} = ([\d.e/ -]*\d)", (self.root / file).read_text())
        return found

    def value(self, file: str, name: str) -> str:
        return self._find(file, name)[1]

    @contextmanager
    def changed(self, file: str, name: str, value: float) -> Iterator[None]:
        found, path = self._find(file, name), self.root / file
        source = found.string
        path.write_text(f"{source[: found.start(1)]}{value:g}{source[found.end(1) :]}")
        yield
        path.write_text(source)
