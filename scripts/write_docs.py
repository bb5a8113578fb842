"""Usage: write_docs.py BUILD ROOT. Writes the jobs' schemas into the reference page and headers."""

import ctypes
import itertools
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MARK = "## Commands\n"
HEADER_MARK = "/* From the schema, by `make docs`."
CREATOR = r"PLANTED_API planted_options \*planted_(\w+)_options_create"
KINDS = {1: "number", 2: "text", 3: "vector", 4: "texts", 5: "matrix"}
NAME_WIDTH, LINE_WIDTH = 21, 97


def structure(texts: str, integers: str = "") -> Any:
    fields: list[Any] = [(name, ctypes.c_char_p) for name in texts.split()]
    fields += [(name, ctypes.c_int) for name in integers.split()]
    return ctypes.POINTER(type("Info", (ctypes.Structure,), {"_fields_": fields}))


DESCRIPTIONS = {
    "describe": structure("name placeholder default help"),
    "describe_input": structure("name help", "is_argument"),
    "describe_key": structure("name help", "kind is_integer is_bulk"),
}


class Schema:
    def __init__(self, library: ctypes.CDLL, job: str) -> None:
        create = library[f"planted_{job}_options_create"]
        create.restype = ctypes.c_void_p
        self.library, self.handle = library, ctypes.c_void_p(create())

    def _rows(self, function: str) -> Iterator[Any]:
        describe = self.library[f"planted_options_{function}"]
        describe.restype = DESCRIPTIONS[function]
        rows = (describe(self.handle, i) for i in itertools.count())
        return (row.contents for row in itertools.takewhile(bool, rows))

    def inputs(self) -> Iterator[tuple[str, str]]:
        for row in self._rows("describe_input"):
            manner = "" if row.is_argument else " (by planted_options_set_input)"
            yield row.name.decode(), row.help.decode() + manner

    def options(self) -> Iterator[tuple[str, str]]:
        for row in self._rows("describe"):
            choices = (row.placeholder or b"true|false").decode()
            notes = [choices] * ("|" in choices)
            notes += [f"default: {row.default.decode()}"] if row.default else []
            yield row.name.decode(), row.help.decode() + f" ({'; '.join(notes)})" * bool(notes)

    def result_keys(self) -> Iterator[tuple[str, str, bool, str]]:
        for row in self._rows("describe_key"):
            kind = "integer" if row.is_integer else KINDS[row.kind]
            yield row.name.decode(), kind, bool(row.is_bulk), row.help.decode()


def header_comment(schema: Schema) -> str:
    keys = [(name, f"{text} ({kind})") for name, kind, _, text in schema.result_keys()]
    parts = {"Inputs": list(schema.inputs()), "Options": list(schema.options()), "Keys": keys}
    lines = [HEADER_MARK]
    for title, rows in parts.items():
        lines += [f" * {title}:"] if rows else []
        for name, text in rows:
            lines += textwrap.wrap(
                text,
                LINE_WIDTH,
                initial_indent=f" *   {name:{NAME_WIDTH}} ",
                subsequent_indent=f" *   {'':{NAME_WIDTH}} ",
                break_on_hyphens=False,
            )
    return "\n".join(lines) + " */\n"


def key_table(schema: Schema) -> str:
    rows = (
        f"| `{name}` | {kind}{', bulk' * is_bulk} | {text.replace('*', chr(92) + '*')} |\n"
        for name, kind, is_bulk, text in schema.result_keys()
    )
    return f"\n| Key | Kind | Meaning |\n|---|---|---|\n{''.join(rows)}"


def main(build: Path, root: Path) -> None:
    def help_of(*words: str) -> str:
        return subprocess.check_output([build / "planted", *words, "--help"], text=True)

    library = ctypes.CDLL(str(build.resolve() / "libplanted.so"))
    jobs: dict[frozenset[str], Schema] = {}

    def document(creator: re.Match[str]) -> str:
        schema = jobs[frozenset(creator[1].split("_"))] = Schema(library, creator[1])
        return header_comment(schema) + creator[0]

    for header in (root / "include/planted").iterdir():
        old = header.read_text()
        bare = re.sub(rf"{re.escape(HEADER_MARK)}.*?\*/\n", "", old, flags=re.S)
        if (new := re.sub(CREATOR, document, bare)) != old:
            header.write_text(new)

    page = root / "docs/reference.md"
    text = f"{page.read_text().partition(MARK)[0]}{MARK}\n`make docs` writes this section.\n"
    for command in re.findall(r"^  ([a-z][a-z-]+(?: [a-z-]+)?)  ", help_of(), re.M):
        text += f"\n### {command}\n\n```text\n{help_of(*command.split())}```\n"
        if schema := jobs.get(frozenset(re.split("[ -]", command))):
            text += key_table(schema)
    page.write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
