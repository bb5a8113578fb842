"""Programs written against any release keep working. The stored files never change."""

import pytest
from helpers import BUILD
from interface import flags, losses, releases, report_types

RELEASED = pytest.mark.parametrize("released", releases().values(), ids=releases())


@RELEASED
def test_each_flag_takes_what_it_took(released):
    now = flags(BUILD / "planted")
    for command, then in released["flags"].items():
        for flag, placeholder in then.items():
            assert flag in now[command], f"{command} --{flag}"
            # Choices may be added, and a number may come to take words too.
            assert set(placeholder.split("|")) <= set(now[command][flag].split("|")), flag


@RELEASED
def test_each_call_still_runs_and_its_keys_keep_their_types(released, tmp_path, monkeypatch):
    for group, then in released["reports"].items():
        (tmp_path / group).mkdir()
        monkeypatch.chdir(tmp_path / group)
        assert list(losses(report_types(BUILD / "planted", then), then, group)) == []
