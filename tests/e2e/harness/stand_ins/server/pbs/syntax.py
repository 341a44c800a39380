"""Options and values as both members of the family read them. Each reader gives None for a bad value."""
import re
import shlex
import time


class Usage(Exception):
    """A complaint, or None, that the command follows with its usage."""


def getopt(command, table, args, permute=True):
    """Returns (letter, value) pairs and the other words, among which "--" stays unless `permute`."""
    pairs, others, words = [], [], list(args)
    while words:
        word = words.pop(0)
        if word == "--" or not permute and not re.match("-.", word):
            return pairs, others + [word] * (not permute) + words
        if not re.match("-.", word):
            others.append(word)
            continue
        for position, letter in enumerate(word[1:], 2):
            if letter == ":" or letter not in table:
                raise Usage(f"{command}: invalid option -- '{letter}'")
            if letter + ":" in table:
                if not word[position:] and not words:
                    raise Usage(f"{command}: option requires an argument -- '{letter}'")
                pairs.append((letter, word[position:] or words.pop(0)))
                break
            pairs.append((letter, ""))
    return pairs, others


def directives(script, prefix):
    """The words of each directive above the first command."""
    for line in map(str.strip, script.split("\n")):
        if prefix and line.startswith(prefix):
            try:
                yield shlex.split(line[len(prefix):], comments=True)
            except ValueError:
                raise Usage("qsub: unmatched quote in a directive") from None
        elif line and line[0] not in "#:":
            return


def assignments(text):
    """The (name, value) pairs in a list with commas. A name alone has the value None."""
    items = re.findall(r"""(?:"[^"]*"|'[^']*'|\\.|[^,])+""", text, re.DOTALL)
    pairs = [item.partition("=") for item in items]
    quoted = re.compile(r"""^(["'])(.*)\1$""", re.DOTALL)
    return [(name.strip(), quoted.sub(r"\2", value).replace("\\,", ",") if sign else None)
            for name, sign, value in pairs]


def attributes(text):
    """As assignments, for -W, where an item without "=" continues the value before it."""
    return [item.strip().partition("=")[::2] for item in re.split(r",(?=\s*\w+=)", text)]


def count(text):
    return int(text) if re.fullmatch("[0-9]+", text) else None


def size(text):
    match = re.fullmatch(r"(\d+)([kmgtp]?)([bw]?)", text.lower())
    return match and (int(match[1]) << 10 * " kmgtp".index(match[2] or " ")) * (8 if match[3] == "w" else 1)


def duration(text, most_parts):
    if not re.fullmatch(r"\d+(:\d+){,%d}(\.\d+)?" % (most_parts - 1), text):
        return None
    parts = reversed(text.partition(".")[0].split(":"))
    return sum(int(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400)))


def clock(seconds):
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def moment(text):
    """[[[[CC]YY]MM]DD]hhmm[.SS]. A time of day that has passed means tomorrow."""
    if not (match := re.fullmatch(r"((?:\d\d){2,6})(?:\.(\d\d))?", text)):
        return None
    digits = time.strftime("%Y%m%d")[:12 - len(match[1])] + match[1] + (match[2] or "00")
    try:
        result = time.mktime(time.strptime(" ".join(re.findall("^....|..", digits)), "%Y %m %d %H %M %S"))
    except ValueError:
        return None
    return result + 86400 * (len(match[1]) == 4 and result < time.time())


def fold(name, value, width):
    """One attribute of a full listing. Lines break at commas, or else anywhere; newlines stay."""
    text = f"    {name} = "
    column = len(text)
    for position, piece in enumerate(filter(None, str(value).split(","))):
        text += "," * bool(position)
        if column + len(piece) < width:
            text, column = text + piece, column + len(piece)
            continue
        if position:
            text, column = text + "\n\t", 9
        for character in piece:
            text, column = text + character, column + 1
            if column > width:
                text, column = text + "\n\t", 8
    return text
