"""Each format, written by another program, gives the result of the same numbers in a plain file."""

import gzip
import shlex
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import tifffile
from helpers import BUILD, execute, planted, recover, refusal, wishart

RNG = np.random.default_rng(0)
STACK = (60 + 8 * wishart(RNG, RNG.standard_normal(360) / 4, 24)).reshape(24, 20, 18)


def same_result(path, array, *flags):
    planted("spike", path, "--out read.npy", *flags)
    assert np.load("read.npy") == pytest.approx(recover(array)[0], rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("dtype", ["f8", ">f4", "i2", "u1"])
def test_hdf5(dtype):
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("run 1/movie", data=STACK.astype(dtype), compression="gzip")
        file["times"] = np.arange(24)
    same_result(Path("a.h5:/run 1/movie"), STACK.astype(dtype))
    same_result("a.h5", STACK.astype(dtype))
    assert "run 1/movie, times" in refusal(1, "spike a.h5:movie")


def test_netcdfs_packed_numbers_and_fill_value():
    packed = np.round(100 * (STACK - 60)).astype("i2")
    packed[3, 4, 5] = -5000
    with h5py.File("a.nc", "w") as file:
        file["x"] = packed
        file["x"].attrs.update(
            {"_FillValue": np.int16(-5000), "scale_factor": 0.01, "add_offset": 60}
        )
    same_result("a.nc", np.where(packed == -5000, np.nan, packed * 0.01 + 60))


@pytest.mark.parametrize(
    ("dtype", "settings"),
    [
        ("u1", {"imagej": True}),
        ("u2", {"compression": "zlib", "rowsperstrip": 7}),
        ("i2", {"byteorder": ">"}),
        ("f4", {"tile": (16, 16)}),
        ("f8", {"bigtiff": True}),
    ],
)
def test_tiff_stacks(dtype, settings):
    stack = (STACK - 60 * (dtype == "i2")).astype(dtype)
    tifffile.imwrite("a.tif", stack, metadata={"axes": "TYX"}, **settings)
    same_result("a.tif", stack)


def test_tiff_colours_in_planes_or_together():
    stack = STACK.reshape(24, 20, 6, 3).astype("u1")
    tifffile.imwrite("a.tif", stack, photometric="rgb")
    tifffile.imwrite("b.tif", np.moveaxis(stack, 3, 1), photometric="rgb", planarconfig="separate")
    same_result("a.tif", stack)
    same_result("b.tif", stack)


def test_tiff_pages_of_two_sizes():
    tifffile.imwrite("a.tif", STACK[0])
    tifffile.imwrite("a.tif", STACK[0, :9], append=True)
    assert "page 2 differs" in refusal(1, "spike a.tif")


def test_npz_members():
    np.savez_compressed("two.npz", movie=STACK, labels=np.arange(24))
    np.savez("one.npz", STACK)
    same_result("two.npz:movie", STACK)
    same_result("one.npz", STACK)


@pytest.mark.parametrize(
    ("axis", "flags"), [(2, "--transpose"), (2, "--sample-axis 3"), (1, "--sample-axis 2")]
)
def test_the_samples_of_a_cube(axis, flags):
    np.save("cube.npy", np.moveaxis(STACK, 0, axis))
    same_result("cube.npy", STACK, flags)
    assert planted("spike cube.npy", flags)["sample_axis"] == axis + 1


def test_a_cube_that_starts_with_a_square_image_is_questioned():
    np.save("cube.npy", np.moveaxis(STACK[:, :18], 0, 2))
    done = execute("spike cube.npy")
    assert "--transpose" in done.stderr and "along axis 1" in done.stdout


def survey():
    frame = pd.DataFrame(RNG.standard_normal((60, 2)), columns=["age", "dose"])
    frame["site"] = pd.Categorical(RNG.choice(["north", "south"], 60))
    frame["sex"] = RNG.choice(["f", "m"], 60)
    frame["y"] = frame.age + 2 * frame.dose + (frame.site == "south") + RNG.standard_normal(60) / 9
    frame.loc[5, "age"] = np.nan
    frame.to_csv("a.csv", index=False)
    frame.to_stata("a.dta", write_index=False)
    return planted("index a.csv --target y")


@pytest.mark.parametrize("ending", ["dta", "sav", "zsav", "sas7bdat", "xpt"])
def test_statistical_packages(ending):
    wanted = survey()
    if ending != "dta":
        subprocess.run(["readstat", "a.dta", f"a.{ending}"], check=True, capture_output=True)
    report = planted(f"index a.{ending} --target y")
    # SAS keeps labels in another file.
    site = "site" if ending in ("sas7bdat", "xpt") else "site=south"
    assert (report["columns"], report["rows"]) == (["age", "dose", site, "sex=m"], 59)
    assert report["direction"] == pytest.approx(wanted["direction"], abs=1e-6)


def test_gzip_and_standard_input():
    wanted, content = survey(), Path("a.csv").read_bytes()
    Path("a.csv.gz").write_bytes(gzip.compress(content))
    assert planted("index a.csv.gz --target y") == wanted
    piped = subprocess.check_output(
        [BUILD / "planted", "index", "-", "--target", "y"], input=content
    )
    assert piped.decode() == execute("index a.csv --target y").stdout


@pytest.mark.parametrize("name", ["a.csv.gz", "a.dta", "a.h5", "a.tif"])
@pytest.mark.parametrize("share", [0.01, 0.6])
def test_a_truncated_file_is_refused(name, share):
    survey()
    Path("a.csv.gz").write_bytes(gzip.compress(Path("a.csv").read_bytes()))
    tifffile.imwrite("a.tif", STACK)
    with h5py.File("a.h5", "w") as file:
        file["x"] = STACK
    content = Path(name).read_bytes()
    Path(name).write_bytes(content[: int(share * len(content))])
    assert f"{name}: it is" in refusal(1, "spike", name)


@pytest.mark.parametrize(
    ("ending", "word"),
    [("xlsx", "read_excel"), ("parquet", "read_parquet"), ("fits", "astropy"), ("edf", "mne")],
)
def test_other_formats_get_a_command(ending, word):
    name = Path(f"it's $HOME.{ending}")
    name.write_bytes(b"SIMPLE\0\1\2")
    message = refusal(1, "spike", name)
    _, _, code, path = shlex.split(message[message.index("python3 -c") :])
    assert word in code and path == str(name) and "not UTF-8" not in message
    subprocess.run(
        [sys.executable, "-m", "ast"], input=code.encode(), check=True, capture_output=True
    )
