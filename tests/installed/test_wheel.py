"""The repaired wheel stands alone."""

import os
import re
import subprocess
import sys
from pathlib import Path

import planted
import pytest

LIBRARY = Path(planted.__file__).with_name("libplanted.so")


@pytest.mark.parametrize("program", [LIBRARY, LIBRARY.parents[1] / "planted.scripts" / "planted"])
def test_it_needs_only_the_base_system(program):
    found = re.findall(r"(\S+) => (\S+)", subprocess.check_output(["ldd", program], text=True))
    outside = {name.split(".")[0] for name, path in found if "planted.libs" not in path}
    assert outside <= {"libc", "libm", "libz", "libgcc_s"}


def test_it_neither_offers_nor_seeks_blas_symbols():
    symbols = subprocess.check_output(["nm", "-D", LIBRARY], text=True)
    assert "planted_index_fit" in symbols
    assert not re.search("blas|LAPACK|gemm", symbols)


@pytest.mark.parametrize("order", ["numpy, planted", "planted, numpy"])
def test_no_symbol_binds_across_to_numpy(order):
    """Every library loads into one namespace, where a shared name would collide."""
    script = f"""
import os, sys
sys.setdlopenflags(os.RTLD_GLOBAL | os.RTLD_NOW)
import {order}
x = numpy.random.default_rng(0).standard_normal((300, 4))
assert planted.SingleIndexRegressor().fit(x, numpy.tanh(x @ x[0])).r2_ > 0.99
"""
    environment = {**os.environ, "LD_DEBUG": "bindings"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    bindings = re.findall(rb"binding file (\S+) .* to (\S+) ", done.stderr)
    ours = [pair for pair in bindings if b"libplanted" in b"".join(pair)]
    assert done.returncode == 0 and ours
    assert not [pair for pair in ours if b"blas" in b"".join(pair)]


def test_each_embedded_library_has_its_licence():
    site = LIBRARY.parents[1]
    [folder] = site.glob("planted-*.dist-info/licenses")
    index = dict(line.split() for line in (folder / "INDEX").read_text().splitlines()[1:])
    assert set(index) == {path.name for path in (site / "planted.libs").iterdir()}
    for name in (*index.values(), "libopenblas-pthread-dev", "librandom123-dev", "GPL-3"):
        assert "copyright" in (folder / name).read_text(errors="replace").lower()
