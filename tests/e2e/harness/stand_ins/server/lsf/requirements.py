"""The languages of bsub's -R, -gpu and -w."""
import re

from .options import not_submitted, size

SECTION = re.compile(r"\s*(select|order|rusage|span|same|cu|affinity)\[([^\[\]]*)\]\s*")
NUMERIC = set("r15s r1m r15m ut pg io ls it tmp swp mem ncpus ngpus ngpus_physical maxmem maxswp".split())
KNOWN = NUMERIC | set("type model hname cpuf server defined any local mg slots X86_64".split())
GPU_FIELDS = {"num": r"[1-9]\d*(/task|/host)?", "mode": "shared|exclusive_process", "mps": r"[\w,]+",
              "j_exclusive": "yes|no", "aff": "yes|no", "block": "yes|no", "gpack": "yes|no", "glink": "yes",
              "nvlink": "yes", "gvendor": "amd|nvidia", "gmodel": r"[\w.-]+", "gtile": r"\d+|'?!'?",
              "gmem": r"[\d.]+[MGT]?B?", "mig": r"\d+(/\d+)?"}
CONDITION = re.compile(r"""(?:(done|ended|exit|started|post_done|post_err)\(\s*)?
    (?:(\d+)(?:\[(\d+|\*)\])?|("[^"]+"|'[^']+'|[A-Za-z_][\w.*-]*))(?(1)\s*\))""", re.VERBOSE)


def bad_syntax():
    return not_submitted("Bad resource requirement syntax")


def _check_selection(text):
    names = re.findall(r"(?<![\w.])[A-Za-z_]\w*", re.sub(r"(type|model|hname)\s*[!=]?=\s*\S+", r"\1", text))
    if not set(names) <= KNOWN or re.search(r"[\[\]]", text) or text.count("(") != text.count(")"):
        raise bad_syntax()


def _usage(text, unit):
    found = {}
    for item in re.split("[:,]", text):
        name, _, value = (part.strip() for part in item.partition("="))
        amount, _, scope = value.partition("/")
        if (name not in NUMERIC | {"duration", "decay"} or scope not in ("", "job", "host", "task")
                or size(amount.rstrip("hms") if name == "duration" else amount, unit) is None):
            raise bad_syntax()
        if name == "mem":
            found.update(memory=size(amount, unit), scope=scope)
        elif name == "ngpus_physical":
            found["gpus"] = int(float(amount))
    return found


def resources(strings, unit):
    """Any of memory, scope, gpus and ptile that the -R strings give."""
    found, spans = {}, 0
    for text in strings:
        _check_selection(SECTION.sub(" ", text))
        for section, body in SECTION.findall(text):
            if section == "select":
                _check_selection(body)
            elif section == "rusage":
                found.update(_usage(body, unit))
            elif section == "span":
                match = re.fullmatch(r"\s*(?:hosts\s*=\s*-?1|(ptile|block)\s*=\s*([1-9]\d*)|stripe)\s*", body)
                spans += 1
                if not match or spans > 1:
                    raise bad_syntax()
                if match[1] == "ptile":
                    found["ptile"] = int(match[2])
    return found


def gpus(text, slots):
    fields = dict(item.partition("=")[::2] for item in text.split(":") if text != "-")
    for name, value in fields.items():
        if name not in GPU_FIELDS or not re.fullmatch(GPU_FIELDS[name], value):
            raise not_submitted(f"{text}: Bad GPU requirement syntax")
    count, _, scope = fields.get("num", "1").partition("/")
    return int(count) * (slots if scope == "task" else 1)


class Dependency:
    """An expression whose value is True, False for never, or None for not yet."""

    def __init__(self, text, find):
        self._text, self._rest, self._find = text, text.strip(), find
        self.value = self._either()
        if self._rest:
            raise self._bad()

    def _bad(self):
        return not_submitted(f"{self._text}: Dependency condition syntax error")

    def _take(self, token):
        if found := self._rest.startswith(token):
            self._rest = self._rest[len(token):].lstrip()
        return found

    def _chain(self, operator, read_operand, decisive):
        operands = [read_operand()]
        while self._take(operator):
            operands.append(read_operand())
        return lambda: self._combine([operand() for operand in operands], decisive)

    @staticmethod
    def _combine(values, decisive):
        return decisive if decisive in values else None if None in values else not decisive

    def _either(self):
        return self._chain("||", lambda: self._chain("&&", self._single, False), True)

    def _single(self):
        if self._take("!"):
            inner = self._single()
            return lambda: not inner()
        if self._take("("):
            inner = self._either()
            if not self._take(")"):
                raise self._bad()
            return inner
        match = CONDITION.match(self._rest)
        if not match or self._rest[match.end():].startswith("("):
            raise self._bad()
        self._take(match[0])
        kind, number, index, name = match.groups()
        if not (tasks := self._find(number, index, name and name.strip("'\""))):
            raise not_submitted(f"{number or name}: No matching job found")
        return lambda: self._combine([self._holds(kind or "done", task) for task in tasks], False)

    @staticmethod
    def _holds(kind, task):
        if task.state != "ended":
            return True if kind == "started" and task.state == "running" else None
        return kind in ("ended", "started") or (task.status == 0 and not task.cause) == kind.endswith("done")
