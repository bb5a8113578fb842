"""Python programs written against any release keep working."""

import planted
import pytest
from interface import losses, python_names, python_values, releases

RELEASED = pytest.mark.parametrize("released", releases().values(), ids=releases())


@RELEASED
def test_each_python_function_takes_what_it_took(released):
    now = python_names(planted)
    for name, then in released["python_names"].items():
        # What was required may have become optional.
        required = {each[0] for each in then if each[2] is None}
        today = [[*each[:2], None] if each[0] in required else each for each in now[name]]
        assert all(parameter in today for parameter in then), name
        positional = [each for each in then if each[1].startswith("POSITIONAL")]
        assert today[: len(positional)] == positional, name
        added = [each for each in today if each not in then]
        assert all(default or kind.startswith("VAR") for _, kind, default in added), name


@RELEASED
def test_pythons_attributes_and_keys_keep_their_types(released):
    assert list(losses(python_values(planted), released["python_values"], "python")) == []
