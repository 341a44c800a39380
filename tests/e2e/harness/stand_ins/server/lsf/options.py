"""LSF's way with options, whose names have several letters, and the values that they take."""
import re
import time

from ..call import Refusal

VERSION = "IBM Spectrum LSF Standard 10.1.0.13, Apr 15 2022"

# A colon follows each option that takes a value.
BSUB = """ar B H hl I Ip Is IS ISp ISs IX K N Ne r rn ti tty ul x XF Zs a: alloc_flags: app: b: C: c:
    clusters: cn_cu: cn_mem: core_isolation: csm: cwd: D: data: datachk datagrp: E: e: env: eo: Ep: eptl:
    ext: extsched: F: f: freq: G: g: gpu: hostfile: i: is: J: Jd: jobaff: jsdl: jsdl_strict: jsm: json:
    k: L: ln_mem: ln_slots: Lp: M: m: mig: n: network: nnodes: notify: o: oo: outdir: P: p: pack: ptl: Q:
    q: R: rcacct: rnc: S: s: sla: smt: sp: stage: step_cgroup: T: t: U: u: v: W: w: wa: We: wt: yaml:"""

UNITS = {"K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40, "P": 1 << 50, "E": 1 << 60}


def not_submitted(reason):
    return Refusal(f"{reason}. Job not submitted.", 255)


def usage(command, table, complaint=None):
    options = " ".join(f"[-{name.replace(':', ' value')}]" for name in table.split())
    return Refusal((f"{command}: {complaint}\n" if complaint else "") + f"Usage: {command} {options}", 255)


def parse(command, table, args):
    """Returns (option, value) pairs and the other words. An unknown -abc may be read as -a bc."""
    takes_value = {name.rstrip(":"): name.endswith(":") for name in table.split()}
    pairs, words = [], list(args)
    while words and words[0].startswith("-"):
        word = words.pop(0)[1:]
        if word in ("h", "help"):
            raise usage(command, table)
        if word == "V":
            raise Refusal(VERSION, 0)
        if word not in takes_value:
            if takes_value.get(word[:1]):
                pairs.append((word[0], word[1:]))
            elif command != "bsub" and word and all(takes_value.get(letter) is False for letter in word):
                pairs += [(letter, "") for letter in word]
            else:
                raise usage(command, table, f"illegal option -- {word}")
        elif takes_value[word] and not words:
            raise usage(command, table, f"option requires an argument -- {word}")
        else:
            pairs.append((word, words.pop(0) if takes_value[word] else ""))
    return pairs, words


def minutes(text, limit):
    """[hour:]minute[/host], in seconds."""
    if not (match := re.fullmatch(r"(?:(\d+):)?(\d+)(?:/[\w.-]+)?", text)):
        raise not_submitted(f"{text}: Bad {limit} specification")
    return (int(match[1] or 0) * 60 + int(match[2])) * 60


def size(text, unit):
    """In bytes, or None if it is no size."""
    match = re.fullmatch(r"(\d+(?:\.\d*)?)(?:([KMGTPE])B?)?", text, re.IGNORECASE)
    return match and int(float(match[1]) * UNITS[(match[2] or unit)[0].upper()])


def moment(text):
    """[[[year:]month:]day:]hour:minute. One that has passed means the next day, month or year."""
    bad = not_submitted(f"{text}: Bad time specification")
    if not re.fullmatch(r"\d+(:\d+){1,4}", text):
        raise bad
    given = [int(part) for part in text.split(":")]
    fields = list(time.localtime()[:5 - len(given)]) + given
    ranges = ((1970, 9999), (1, 12), (1, 31), (0, 23), (0, 59))
    if not all(low <= value <= high for value, (low, high) in zip(fields, ranges)):
        raise bad
    if time.mktime((*fields, 0, 0, 0, -1)) < time.time():
        if len(given) == 5:
            raise bad
        fields[4 - len(given)] += 1
    return time.mktime((*fields, 0, 0, 0, -1))


def index_list(text, largest):
    """The indices in "1,3,5-9:2", or None if that is not its form."""
    indices = []
    for part in text.split(","):
        if not (match := re.fullmatch(r"\s*(\d+)(?:-(\d+)(?::(\d+))?)?\s*", part)):
            return None
        first, last, step = int(match[1]), int(match[2] or match[1]), int(match[3] or 1)
        if not 1 <= first <= last or not step:
            return None
        indices += range(first, min(last, largest) + 1, step)
        if last > largest:
            indices.append(last)
    return indices
