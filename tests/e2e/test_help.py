"""What a newcomer types first."""
import re

import pytest

COMMANDS = ["run", "status", "tasks", "logs", "wait", "cancel", "resume", "clean"]


def test_version(ferry):
    assert re.match(r"ferry \d+\.\d+", ferry("--version").out)


def test_help_lists_the_commands(ferry):
    assert set(re.findall(r"\w+", ferry("--help").out)) >= set(COMMANDS)


def test_no_arguments_points_to_run(ferry):
    result = ferry(code=(0, 2))
    assert "run" in result.out + result.err


@pytest.mark.parametrize("command", COMMANDS)
def test_each_commands_help_has_an_example(ferry, command):
    text = ferry(command, "--help").out
    assert f"ferry {command}" in text[text.lower().index("example"):]


def test_a_misspelt_command_gets_a_suggestion(ferry):
    assert "status" in ferry("stauts", code=2).err


def test_the_program_needs_no_shared_library(ferry):
    result = ferry.shell("ldd", ferry.program, code=(0, 1))
    assert re.search("not a dynamic executable|statically linked", result.out + result.err)
