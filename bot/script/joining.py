"""Joins a function and all that it uses, from however many of the project's modules, into the text of one file."""

import ast
import importlib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby

_OWN_PACKAGES = ("bot", "kb")
_TABLES = "kb.tables"


@dataclass(frozen=True)
class _Definition:
    module: str
    text: str  # with the comments above it
    uses: frozenset[str]


def _names(node: ast.AST) -> frozenset[str]:
    return frozenset(part.id for part in ast.walk(node) if isinstance(part, ast.Name))


def _table(name: str, code: str) -> str:
    """A table as a literal, with only the columns that the code names."""
    rows = getattr(importlib.import_module(_TABLES), name)
    kept = ({key: row[key] for key in row if f'"{key}"' in code or f"'{key}'" in code} for row in rows)
    return "\n".join([f"{name} = [", *(f"    {row!r}," for row in kept), "]"])


class _Module:
    def __init__(self, name: str) -> None:
        package, _, leaf = name.rpartition(".")
        source = (files(package) / f"{leaf}.py").read_text("utf-8")
        tree, lines = ast.parse(source), source.split("\n")
        self.title = (ast.get_docstring(tree) or name).split("\n")[0].split(" Part of the diagnostic script")[0]
        self.definitions: dict[str, _Definition] = {}
        self.imported_from: dict[str, str] = {}  # "" for `import name`
        previous_end = 0
        for node in tree.body:
            text = "\n".join(lines[previous_end : node.end_lineno]).strip("\n")
            previous_end = node.end_lineno or previous_end
            match node:
                case ast.Import(names=aliases):
                    self.imported_from |= {alias.name: "" for alias in aliases}
                case ast.ImportFrom(module=str(origin), names=aliases):
                    self.imported_from |= {alias.name: origin for alias in aliases}
                case ast.FunctionDef(name=defined) | ast.ClassDef(name=defined):
                    self.definitions[defined] = _Definition(name, text, _names(node))
                case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
                    self.definitions |= dict.fromkeys(_names(target), _Definition(name, text, _names(node)))


class _Needs:
    """What one name needs, found by following the names that each definition mentions."""

    def __init__(self, module: str, name: str) -> None:
        self.modules: dict[str, _Module] = {}
        self.definitions: dict[str, _Definition] = {}
        self.imports: set[tuple[str, str]] = set()
        self.tables: set[str] = set()
        self._follow(module, name)

    def _follow(self, module_name: str, name: str) -> None:
        if module_name not in self.modules:
            self.modules[module_name] = _Module(module_name)
        module = self.modules[module_name]
        if (origin := module.imported_from.get(name)) is not None:
            if origin.partition(".")[0] in _OWN_PACKAGES:
                self._follow(origin, name)
            else:
                self.imports.add((origin, name))
        elif module_name == _TABLES:
            self.tables.add(name)
        elif definition := module.definitions.get(name):
            if name not in self.definitions:
                self.definitions[name] = definition
                for used in sorted(definition.uses):
                    self._follow(module_name, used)
            elif self.definitions[name].module != module_name:
                raise ValueError(f"{module_name} and {self.definitions[name].module} both define {name}")

    def in_import_order(self, module: str, placed: set[str]) -> Iterator[str]:
        if module in self.modules and module not in placed:
            placed.add(module)
            for origin in self.modules[module].imported_from.values():
                yield from self.in_import_order(origin, placed)
            yield module


def _import_lines(imports: set[tuple[str, str]]) -> Iterator[str]:
    for origin, group in groupby(sorted(imports), key=lambda pair: pair[0]):
        names = [name for _, name in group]
        yield from [f"from {origin} import {', '.join(names)}"] if origin else (f"import {name}" for name in names)


def join(module: str, function: str) -> str:
    """Source that calls the function when it is run. Tables become literals, and what is not used is left out."""
    needs = _Needs(module, function)
    code = "\n".join(definition.text for definition in needs.definitions.values())
    parts = ["from __future__ import annotations\n\n" + "\n".join(_import_lines(needs.imports))]
    for name in needs.in_import_order(module, set()):
        if name == _TABLES:
            parts += ["# ---- Tables.", *(_table(table, code) for table in sorted(needs.tables))]
            continue
        text, after_block = f"# ---- {needs.modules[name].title}", True
        for definition in dict.fromkeys(needs.modules[name].definitions.values()):
            if definition not in needs.definitions.values():
                continue
            block = definition.text.startswith(("def ", "class ", "@"))
            text += ("\n\n\n" if block or after_block else "\n") + definition.text
            after_block = block
        parts.append(text)
    return "\n\n\n".join([*parts, f'if __name__ == "__main__":\n    {function}()\n'])
