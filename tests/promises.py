"""Whether today's surface keeps a released one: it may add, and may not change or take away."""

import ast
import re


def broken(released, today):
    """The released lines that no longer hold. Both are lines from `tests.surface`."""
    current = dict(map(subject_and_detail, today))

    def holds(line):
        subject, was = subject_and_detail(line)
        if subject not in current:
            return False
        now = current[subject]
        if was.startswith("("):
            return takes_every_old_call(was, now)
        if subject.startswith("columns"):
            return [name for name in now.split(",") if name in was.split(",")] == was.split(",")
        if subject.replace("schema", "sent by clients", 1) in current and subject.startswith("schema"):
            return asks_no_more(was.split(), now.split())
        return set(words(was)) <= set(words(now))

    return [line for line in released if not holds(line)]


def subject_and_detail(line):
    found = re.match(r"(python [\w.]+)(.*)" if line.startswith("python") else r"(.*?)(?:: ?(.*))?$", line)
    return found[1], found[2] or ""


def words(text):
    return re.findall(r"[\w!-]+", text)


def asks_no_more(was, now):
    """For a request's fields, of which the required ones end in "!"."""
    kept = {field.rstrip("!") for field in was} <= {field.rstrip("!") for field in now}
    return kept and all(field in was for field in now if field.endswith("!"))


def takes_every_old_call(was, now):
    if not now.startswith("("):
        return False
    old, new = (ast.parse(f"def f{text.replace('<factory>', '...')}: pass").body[0].args for text in (was, now))
    old_order, new_order = ([p.arg for p in (*args.posonlyargs, *args.args)] for args in (old, new))
    old_defaults, new_defaults = defaults(old), defaults(new)
    return (
        new_order[: len(old_order)] == old_order
        and len(new.posonlyargs) <= len(old.posonlyargs)
        and all(name in new_defaults and value in (None, new_defaults[name]) for name, value in old_defaults.items())
        and all(value is not None for name, value in new_defaults.items() if name not in old_defaults)
        and (not old.vararg or (new.vararg and new_order == old_order))
        and (not old.kwarg or new.kwarg)
    )


def defaults(args):
    """Each parameter's default as text; None if it is required."""
    positional = [*args.posonlyargs, *args.args]
    values = [*[None] * (len(positional) - len(args.defaults)), *args.defaults, *args.kw_defaults]
    return {p.arg: value and ast.unparse(value) for p, value in zip(positional + args.kwonlyargs, values, strict=True)}
