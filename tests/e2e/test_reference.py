"""The help, the reference and the program's own tables agree."""
import json
import re
import shlex
import subprocess
import sys

import pytest

from harness.client import PROGRAM, PROJECT

OF_EVERY_COMMAND = {"--json", "--yes", "--help", "-h"}


@pytest.fixture(scope="module")
def reference():
    return json.loads(subprocess.run([PROGRAM, "_reference"], capture_output=True, check=True).stdout)


@pytest.fixture(scope="module")
def accepted(reference):
    """Each command's options, in all their spellings."""
    return {command["name"]: {f"--{option['name']}" for option in command["options"]} | OF_EVERY_COMMAND
            | {f"-{option['letter']}" for option in command["options"] if option["letter"]}
            for command in reference["commands"] if not command["name"].startswith("_")}


def options_in(text):
    return set(re.findall(r"(?<![\w-])(?:--[a-z][a-z0-9-]*|-[a-z]\b)", text))


def explained(topics, command):
    """The options that a command's help names, or says that it takes from another command."""
    text = " ".join(topics[command].split("\nExamples:")[0].split())
    found = set()
    if borrowed := re.search(r"the options of `?ferry (\w+)`?(, but for [^.]*)?", text):
        found = explained(topics, borrowed[1]) - options_in(borrowed[2] or "")
        text = text.replace(borrowed[0], "")
    return found | options_in(re.sub("`.*?`", "", text)) | OF_EVERY_COMMAND


def test_the_reference_page_is_current(ferry):
    page = ferry.shell(sys.executable, "-Bm", "reference", PROGRAM, "markdown", cwd=PROJECT / "tools").out
    assert (PROJECT / "docs/commands.md").read_text() == page, "run ./dev reference"


def test_each_command_is_listed_and_has_help(reference, accepted):
    listed = re.findall(r"^  (\w+) ", reference["topics"]["ferry"].split("\nExamples:")[0], re.MULTILINE)
    assert sorted(listed) == sorted(accepted)
    assert set(reference["topics"]) >= set(accepted)


def test_help_names_each_option_and_no_other(reference, accepted):
    differences = {command: options ^ explained(reference["topics"], command)
                   for command, options in accepted.items()}
    assert {command: options for command, options in differences.items() if options} == {}


def test_examples_use_only_real_options(reference, accepted):
    examples = [line for text in reference["topics"].values()
                for line in re.findall(r"^  ferry (.*)", text.partition("\nExamples:")[2], re.MULTILINE)]
    assert len(examples) > len(accepted)
    for example in examples:
        command, *words = shlex.split(re.split(r" (?:--|\||&&) ", example)[0])
        assert {word for word in words if re.match("--?[a-z]", word)} <= accepted[command], example


def test_help_names_each_setting_and_no_other(reference):
    text = reference["topics"]["settings"].split("\nExample:")[0]
    keys = " ".join(re.findall("^  (.*)", text, re.MULTILINE))
    named = set(re.sub(r"and a section|and sections \S+|[][,]", " ", keys).split())
    assert named == {setting["name"] for setting in reference["settings"]}


def test_the_manual_explains_each_setting(reference):
    settings, sites = ((PROJECT / "docs" / page).read_text() for page in ("settings.md", "sites.md"))
    # For a site's rules, which stand only under [cluster.NAME], the one page points to the other.
    assert [key["name"] for key in reference["settings"] if not re.search(
        rf"`\[?{key['name']}[]` ]", settings + (sites if key["scope"] == "cluster" else ""))] == []
