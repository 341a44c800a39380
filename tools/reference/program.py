"""What the program says of itself."""
import json
import subprocess
from dataclasses import dataclass

from .help_text import Block, parse


@dataclass
class Option:
    name: str
    takes_value: bool
    letter: str | None
    choices: list[str]


@dataclass
class Setting:
    name: str
    option: str | None
    kind: str
    scope: str
    choices: list[str]


@dataclass
class Program:
    version: str
    options: dict[str, list[Option]]  # by command
    topics: dict[str, list[Block]]
    settings: list[Setting]

    def summaries(self) -> dict[str, str]:
        """A line for each command, in the order of `ferry --help`."""
        return {row.term: row.text for block in self.topics["ferry"] for row in block.rows}


def describe(path: str) -> Program:
    said = json.loads(subprocess.run([path, "_reference"], stdout=subprocess.PIPE, check=True).stdout)
    options = {command["name"]: [Option(o["name"], o["takes_value"], o["letter"], o["choices"])
                                 for o in command["options"]]
               for command in said["commands"] if not command["name"].startswith("_")}
    topics = {name: parse(text, list(options) if name == "ferry" else [])
              for name, text in said["topics"].items()}
    settings = [Setting(s["name"], s["option"], s["kind"], s["scope"], s["choices"])
                for s in said["settings"]]
    return Program(said["version"], options, topics, settings)
