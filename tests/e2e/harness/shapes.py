"""JSON as it is recorded in stored_json/, and whether an answer still has all that a record has.

In a record, "<number>", "<string or null>" and the like stand for any value of that type, and ["<each>", X]
for a list of values like X. A list of objects must then have at least one."""
import math

TYPES = {"<boolean>": (bool,), "<integer>": (int,), "<number>": (float, int), "<string>": (str,),
         "<string or null>": (str, type(None)), "<number or null>": (float, int, type(None))}
# Where these vary, one answer does not show their type.
LOOSE = {**dict.fromkeys(["advice", "doubt", "host", "meaning", "waiting_reason"], "<string or null>"),
         **dict.fromkeys(["seconds_left", "priority", "target", "use"], "<number or null>"),
         **dict.fromkeys(["details", "notes", "unknown", "warnings"], ["<each>", "<string>"])}


def record_of(value, varying, key=None, varies=False):
    """Keeps only the types of all that lies below the keys in `varying`, or of everything for "*"."""
    varies = varies or key in varying or "*" in varying
    if varies and key in LOOSE:
        return LOOSE[key]
    if isinstance(value, dict):
        return {name: record_of(part, varying, name, varies) for name, part in value.items()}
    if isinstance(value, list):
        parts = [record_of(part, varying, None, varies) for part in value]
        return ["<each>", parts[0]] if parts and varies else parts
    if value is None or not varies:
        return value
    return next(name for name, types in TYPES.items() if type(value) is types[0])


def losses(record, value, path=""):
    """Describes each thing that the record has and the value lacks."""
    if isinstance(record, dict) and isinstance(value, dict):
        for key, part in record.items():
            where = f"{path}.{key}"
            yield from losses(part, value[key], where) if key in value else [f"{where} is gone"]
    elif isinstance(record, list) and isinstance(value, list):
        if record[:1] == ["<each>"]:
            record = record[1:] * max(len(value), isinstance(record[1], dict))
        if len(record) != len(value):
            yield f"{path} has {len(value)} elements, not {len(record)}"
        for index, pair in enumerate(zip(record, value)):
            yield from losses(*pair, f"{path}[{index}]")
    elif not is_like(record, value):
        yield f"{path} is {value!r}, not {record!r}"


def is_like(record, value):
    if isinstance(record, str) and record in TYPES:
        return type(value) in TYPES[record]
    if isinstance(record, float):
        return type(value) in TYPES["<number>"] and math.isclose(value, record)
    return type(value) is type(record) and value == record


def keys_of(value, opaque):
    """The keys at any depth, but for those below the keys in `opaque`."""
    if isinstance(value, list):
        return {key for part in value for key in keys_of(part, opaque)}
    if isinstance(value, dict):
        return {*value, *keys_of([part for key, part in value.items() if key not in opaque], opaque)}
    return set()
