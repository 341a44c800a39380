"""Values and names that a careless shell, scheduler or parser would change."""
import csv
import io

VALUES = [
    "two words", "  padded  ", "it's", 'say "hi"', "$(touch expanded)", "`touch expanded`", "$HOME",
    "a;b|c&d>e", "line\nbreak", "tab\there", "back\\slash", "{v}", "{task}", "{{x}}", "}{", "Montréal 東京",
    "-n", "--help", "*", "~", "%j%s", "#hash", "a,b",
]

FOLDER = "-my 'odd' \"dir\" $(touch expanded) {task} %j é"

# Ends the argument and the variable with a NUL, the one byte that neither can hold.
ECHO = 'printf "%s\\0%s\\0%s\\0" "$#" "$1" "$FERRY_PARAM_v"\n'


def table():
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows([value] for value in ["v", *VALUES])
    return text.getvalue()


def echoed(values):
    return "".join(f"1\0{value}\0{value}\0" for value in values)
