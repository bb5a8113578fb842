"""No file needs, directly or through others, a file that needs it."""

import ast
import graphlib
import subprocess

import pytest
from helpers import BUILD, ROOT


def circle_in(needs):
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def symbols(source, target, which):
    compiled = BUILD / f"CMakeFiles/{target}.dir/{source.relative_to(ROOT)}.o"
    if not compiled.exists():
        return []
    listing = subprocess.check_output(["nm", "--extern-only", which, compiled], text=True)
    return [line.split()[-1] for line in listing.splitlines()]


@pytest.mark.parametrize(("folder", "target"), [("src", "planted_core"), ("cli", "cli_core")])
def test_the_c_files_call_each_other_in_no_circle(folder, target):
    sources = sorted((ROOT / folder).rglob("*.c"))
    homes = {name: path for path in sources for name in symbols(path, target, "--defined-only")}
    assert len(set(homes.values())) > len(sources) / 2
    needs = {
        path: {homes[name] for name in symbols(path, target, "--undefined-only") if name in homes}
        for path in sources
    }
    assert circle_in(needs) is None


def test_the_python_modules_import_each_other_in_no_circle():
    needs = {}
    for path in (ROOT / "python/planted").glob("_[a-z]*.py"):
        nodes = ast.walk(ast.parse(path.read_text()))
        imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.level]
        needs[path.stem] = {node.module or alias.name for node in imports for alias in node.names}
    assert needs["_results"]
    assert circle_in(needs) is None
