"""The Jinja dialect that answers and questions are written in."""

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Environment, Template

_LIST_ITEM = re.compile(r"(?:-|\d\.) ")


def _compile(environment: "Environment", source: str) -> "Template":
    # Jinja swallows the blank lines after a `%` statement, and with them the paragraph break.
    return environment.from_string(source.replace("\n\n", '\n{{ "" }}\n'))


@cache
def _environment() -> "Environment":
    # Most messages get no answer, so they should not pay for importing Jinja or the tables.
    import jinja2

    from kb import advice, passages, plans, versions, wheels

    class PlainContext(jinja2.runtime.Context):
        def call(self, function: Callable[..., Any], /, *args: Any, _loop_vars: object = None, **kwargs: Any) -> Any:
            """No template calls anything that wants Jinja's context, and checking for that is slow."""
            return function(*args, **kwargs)

    environment = jinja2.Environment(
        line_statement_prefix="%",
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value.strip("\n") if isinstance(value, str) else value,
    )
    environment.context_class = PlainContext
    environment.globals = {"advice": advice, "plans": plans, "wheels": wheels}  # Jinja copies these at each rendering
    environment.globals.update(capability=versions.capability, version=versions.version)
    environment.globals["say"] = _compile(environment, passages.source()).module
    return environment


@cache
def _template(source: str) -> "Template":
    return _compile(_environment(), source)


def render(source: str, **values: object) -> str:
    return reflow(_template(source).render(values))


def reflow(markdown: str) -> str:
    """Joins each paragraph's lines, as chat clients keep every line break, and drops the space around fences."""
    lines: list[str] = []
    fenced = gap = False
    for line in map(str.strip, markdown.split("\n")):
        if not line:
            gap = True
            continue
        if line == "```":
            fenced = not fenced
            if fenced and lines[-1:] == ["```"]:
                lines.pop()  # two blocks of commands in a row are one thing to paste
            else:
                lines.append(line)
        elif fenced or not lines or lines[-1] == "```" or _LIST_ITEM.match(line):
            lines.append(line)
        elif gap:
            lines += ["", line]
        else:
            lines[-1] += f" {line}"
        gap = False
    return "\n".join(lines)
