"""Macros that several templates use, as `say.NAME(a)`. They share one namespace, so each can call any other."""

from importlib.resources import files


def source() -> str:
    paths = sorted(files(__name__).iterdir(), key=lambda path: path.name)
    return "\n".join(path.read_text("utf-8") for path in paths if path.name.endswith(".jinja"))
