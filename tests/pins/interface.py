"""What programs may rely on. `PYTHONPATH=tests python3 tests/pins/interface.py BUILD` prints it.

At a release, keep the output in tests/data/released, with a copy of the C examples.
"""

import inspect
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from calls import CALLS, prepare, run
from helpers import DATA


def releases():
    return {
        folder.name: json.loads((folder / "interface.json").read_text())
        for folder in sorted((DATA / "released").iterdir())
    }


def losses(now, then, place):
    """What `then` has and `now` lacks, or has with another type. An empty list fits any list."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, item in then.items():
            yield from losses(now.get(key), item, f"{place}: {key}")
    elif isinstance(then, list) and isinstance(now, list):
        for ours, theirs in zip(now, then, strict=False):
            yield from losses(ours, theirs, place)
    elif now != then:
        yield f"{place} is {now}, and was {then}"


def flags(program):
    """For each command, each flag's placeholder, such as N or a list of choices."""

    def help_of(*words):
        return subprocess.check_output([program, *words, "--help"], text=True)

    commands = re.findall(r"^  ([a-z][a-z-]+(?: [a-z-]+)?)  ", help_of(), re.M)
    pattern = r"^  --([a-z-]+)(?: (\S+))?"
    return {name: dict(re.findall(pattern, help_of(*name.split()), re.M)) for name in commands}


def json_type(value):
    """A missing number is null, so null counts as a number."""
    if isinstance(value, dict):
        return {key: json_type(item) for key, item in value.items()}
    if isinstance(value, list):
        return [json_type(item) for item in value[:1]]
    return {str: "text", bool: "boolean"}.get(type(value), "number")


def report_types(program, calls):
    """Calls that the program refuses are left out."""
    prepare()
    reports = {call: run(program, call) for call in calls}
    return {call: json_type(report) for call, report in reports.items() if report}


def parameters(function):
    """Each parameter's name, kind and default."""
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def python_names(package):
    """The package's own functions and methods, with their parameters."""
    names = {}
    for name in package.__all__:
        item = getattr(package, name)
        if inspect.isfunction(item):
            names[name] = parameters(item)
        for member in dir(item) if inspect.isclass(item) else ():
            method = getattr(item, member, None)
            is_public = member == "__init__" or not member.startswith("_")
            if is_public and str(getattr(method, "__module__", "")).startswith("planted"):
                names[f"{name}.{member}"] = parameters(method)
    return names


def python_values(package):
    """The types of the fitted attributes, and of the results' keys."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal((300, 4))
    prior = package.Prior.random((3, 12, 30))
    drawn = package.simulate("spike", prior=prior, amplitude=3)
    spike = package.SpikeRecovery(prior).fit(drawn["data"])
    index = package.SingleIndexRegressor().fit(x, np.tanh(2 * x[:, 0]) + 0.1 * rng.random(300))
    online = package.SingleIndexRegressor("tanh").partial_fit(x, np.tanh(x[:, 0]))
    spec = {"experiment": "sgd", "trials": 2, "fixed": {"link": "relu", "dim": 5, "steps": 50}}
    values = {
        "Prior.info": prior.info,
        "simulate spike": drawn,
        "simulate index": package.simulate("index", link="relu", dim=3),
        "SpikeRecovery": vars(spike),
        "SpikeRecovery.report_": spike.report_,
        "SingleIndexRegressor": vars(index),
        "SingleIndexRegressor.report_": index.report_,
        "SingleIndexRegressor.summary": vars(index.summary()),
        "partial_fit.report_": online.report_,
        "sgd": package.sgd("hermite2", 10, steps=100, trials=2, records=3),
        "landscape index": package.landscape("index", link="relu", dim=10, points=5),
        "landscape spike": package.landscape("spike", prior=prior, points=5),
        "plan sgd": package.plan("sgd", link="hermite3", dim=50),
        "plan spike": package.plan("spike", prior=prior),
        "sweep": package.sweep(spec),
    }
    return {
        name: {key: type(item).__name__ for key, item in found.items() if key[0] != "_"}
        for name, found in values.items()
    }


def main(build):
    sys.path.insert(0, str(build / "python"))
    import planted

    reports = []
    for calls in CALLS.values():
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            reports.append(report_types(build / "planted", calls))
    sections = {
        "flags": flags(build / "planted"),
        "reports": dict(zip(CALLS, reports, strict=True)),
        "python_names": python_names(planted),
        "python_values": python_values(planted),
    }
    # A line for each entry keeps the file short, and a difference legible.
    blocks = (
        f'"{title}": {{\n'
        + ",\n".join(f" {json.dumps(key)}: {json.dumps(item)}" for key, item in section.items())
        for title, section in sections.items()
    )
    print("{\n" + "\n},\n".join(blocks) + "\n}\n}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
