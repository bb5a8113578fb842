"""A full disk, a closed pipe, an interruption, another locale, and names that look like code."""

import json
import os
import signal
import stat
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import BUILD, DECODER, ROOT, execute, planted, refusal, with_small_disk, words

AIR = ROOT / "examples/data/airquality_raw.csv"
FIT = f"index {AIR} --target Ozone"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (f"{FIT} --out", "model.json"),
        *((f"{FIT} --out kept.json --plot", f"fit.{ending}") for ending in ("png", "svg", "pdf")),
        (f"prior fit {ROOT}/examples/data/spectra.npy --clusters 2 --out", "prior.safetensors"),
        (f"prior sample {DECODER} --out", "signals.npy"),
        (f"prior sample {DECODER} --out", "signals.csv"),
    ],
)
def test_a_full_disk_leaves_earlier_outputs_as_they_were(command, output):
    earlier = {name: "earlier" for name in (output, "kept.json")}
    for name, text in earlier.items():
        Path(name).write_text(text)
    done = with_small_disk(8000 if "--plot" in command else 1000, command, output)
    assert done.returncode == 1 and "cannot write" in done.stderr and ".part" not in done.stderr
    assert {path.name: path.read_text() for path in Path().iterdir()} == earlier


@pytest.mark.parametrize("command", [FIT, f"{FIT} --json", "--version", "sgd --help"])
def test_a_closed_pipe_is_an_error(command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [BUILD / "planted", *words([command])], stdout=writer, stderr=subprocess.PIPE, text=True
    )
    os.close(writer)
    assert done.returncode == 1 and "standard output" in done.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_while_writing_leaves_no_draft(ending):
    Path("data.csv").write_text("earlier")
    command = "simulate spike --network 3,1000 --samples 20000 --out data.csv"
    with subprocess.Popen([BUILD / "planted", *command.split()]) as process:
        while process.poll() is None and not list(Path().glob("data.csv.*")):
            continue
        process.send_signal(ending)
    assert process.returncode == -ending
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"data.csv": "earlier"}


def test_the_locale_changes_nothing():
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8"], check=True)
    german = {"LOCPATH": os.getcwd(), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["locale", "decimal_point"], env=os.environ | german) == b",\n"
    command = f"{FIT} --link 0.5*t^2.0"
    assert execute(command, **german).stdout == execute(command).stdout != ""


def test_names_stay_text():
    names = ["=1+1", "<b>&amp;</b>", 'say "%s%n"', "back\\slash \U0001f331"]
    rng = np.random.default_rng(0)
    x = rng.standard_normal((60, 3))
    header = ",".join('"{}"'.format(name.replace('"', '""')) for name in names)
    np.savetxt(
        "table.csv", np.c_[x, x.sum(1)], delimiter=",", header=header, comments="", encoding="utf-8"
    )
    fit = ("index table.csv --target", Path(names[-1]))
    assert planted(*fit, "--out model.json --plot fit.svg")["columns"] == names[:-1]
    model = json.loads(Path("model.json").read_text())
    assert [*(entry["name"] for entry in model["inputs"]), model["target"]] == names
    assert not any(element.tag.endswith("}b") for element in ElementTree.parse("fit.svg").iter())
    assert all(name in execute(*fit).stdout for name in names)
    assert planted("predict model.json table.csv")["prediction"] == pytest.approx(
        x.sum(1), abs=1e-3
    )


SAMPLE = f"prior sample {DECODER} --count 1 --out"


@pytest.mark.parametrize(
    ("command", "name"), [(SAMPLE, "a.csv"), (SAMPLE, "a.npy"), (f"{FIT} --out", "a.json")]
)
def test_a_replaced_output_keeps_its_link_and_its_mode(command, name):
    Path("store").mkdir()
    real = Path("store", name)
    Path(name).symlink_to(real)
    planted(command, name)
    real.write_text("earlier")
    real.chmod(0o640)
    planted(command, name)
    assert Path(name).is_symlink() and real.read_bytes() != b"earlier"
    assert stat.S_IMODE(real.stat().st_mode) == 0o640 and list(Path("store").iterdir()) == [real]
    real.write_text("earlier")
    real.chmod(0o444)
    assert "read-only" in refusal(1, command, name) and real.read_text() == "earlier"


def test_a_pipe_is_written_to():
    os.mkfifo("pipe.csv")
    with subprocess.Popen(["cat", "pipe.csv"], stdout=subprocess.PIPE) as reader:
        planted(SAMPLE, "pipe.csv")
        piped = reader.stdout.read()
    planted(SAMPLE, "file.csv")
    assert piped == Path("file.csv").read_bytes() and Path("pipe.csv").is_fifo()
    assert execute(SAMPLE, "/dev/stdout --quiet").stdout == piped.decode()


@pytest.mark.parametrize("other", ["./a.npy", "here/a.npy", "link.npy"])
def test_two_names_for_one_new_output_are_refused_first(other):
    Path("here").symlink_to(".")
    Path("link.npy").symlink_to("a.npy")
    assert "the same file" in refusal(2, "spike absent.npy --out a.npy --scores", other)


def test_control_characters_do_not_reach_the_terminal():
    name = "a\x1b[2J\x07\x9b\u202e\u00e9"
    x = np.random.default_rng(0).standard_normal((30, 3))
    x[:, 2] += 5 * x[:, 0]
    np.savetxt("t.csv", x, delimiter=",", header=f"{name},b,y", comments="", encoding="utf-8")
    shown = execute("index t.csv --target y").stdout + execute("index t.csv --target z").stderr
    assert (
        "a\\u001b[2J\\u0007\\u009b\\u202e\u00e9" in shown and shown.replace("\n", "").isprintable()
    )
    assert planted("index t.csv --target y")["columns"][0] == name
