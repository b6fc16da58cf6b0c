"""Finds the class that a config names by its module, and imports nothing else on its word."""

import ast
import sys
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from framesem_allennlp.stages.trust import check_outside


def find_subclass(dotted: str, expected: type, archive: Path) -> type | None:
    """To import a module is to run it, so its source must first show such a class."""
    module, _, name = dotted.rpartition(".")
    if module not in sys.modules:
        source = _find_source(module)
        if source is None or not _base_names(source, name) & _family_names(expected):
            return None
        check_outside(source, archive, "module")
        import_module(module)
    # Not getattr, which makes some packages import more.
    found = vars(sys.modules[module]).get(name)
    return found if isinstance(found, type) and issubclass(found, expected) else None


def is_absent(dotted: str) -> bool:
    """Whether no module or package has the name that `dotted` starts with."""
    top = dotted.partition(".")[0]
    return top.isidentifier() and top not in sys.modules and find_spec(top) is None


def _find_source(module: str) -> Path | None:
    """`find_spec` alone would import the packages above the module."""
    top, *rest = parts = module.split(".")
    if not all(part.isidentifier() and part != "__main__" for part in parts):
        return None
    spec = find_spec(top)
    for part in rest:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
    return Path(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None


def _base_names(source: Path, name: str) -> set[str]:
    """Of the class `name`, and of its ancestors in the same file."""
    ancestors: dict[str, set[str]] = {}
    for node in ast.parse(source.read_bytes()).body:
        if isinstance(node, ast.ClassDef):
            bases = {ast.unparse(x).partition("[")[0].rpartition(".")[2] for x in node.bases}
            ancestors[node.name] = bases.union(*(ancestors.get(base, ()) for base in bases))
    return ancestors.get(name, set())


def _family_names(base: type) -> set[str]:
    return {base.__name__}.union(*map(_family_names, base.__subclasses__()))
