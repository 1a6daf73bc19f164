"""A situation as the templates see it, built up in layers: the post, the machine, the program, its Python."""

from kb.asker.python import PythonSetup


class Asker(PythonSetup):
    """The `a` of a template. Whatever a user wrote is checked or made inert on its way through here."""
