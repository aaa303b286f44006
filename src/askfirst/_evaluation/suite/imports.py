"""Importing what a suite names as `file.py:name`."""

import asyncio
import hashlib
import inspect
import re
import secrets
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Self

from askfirst._errors import InputError, describe, nearest
from askfirst._evaluation.agents.tools import Toolbox

_PACKAGE = Path(__file__).parents[1]


class UserCode:
    """Inside this context, a suite's files import each other as they would from their folder.

    They are forgotten afterwards, so that the next suite's `tools.py` is its own.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._roots: list[Path] = []
        self._loaded: dict[Path, ModuleType] = {}
        self._held: dict[str, object] = {}
        self._included: list[Path] = []
        self._before = set(sys.modules)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for name in self._modules():
            del sys.modules[name]
        for root in self._roots:
            sys.path.remove(str(root))

    def hold(self, given: object) -> str:
        """A reference to an object that is already in memory."""
        reference = getattr(given, "__name__", type(given).__name__)
        if self._held.setdefault(reference, given) is not given:
            self._held[reference := f"{reference} {len(self._held)}"] = given
        return reference

    def include(self, files: Iterable[Path]) -> None:
        """Code in any language that the suite runs without importing it."""
        self._included += (file.resolve() for file in files)

    def load(self, reference: str, where: str) -> object:
        if reference in self._held:
            return self._held[reference]
        file, colon, name = (part.strip() for part in reference.rpartition(":"))
        if not (colon and file.endswith(".py") and name.isidentifier()):
            raise InputError(f"{where}: {reference!r} is not of the form FILE.py:NAME.")
        path = (self._folder / file).resolve()
        if not path.is_file():
            raise InputError(
                f"{where}: there is no file {self._folder / file}. Paths start at the suite."
            )
        try:
            module = self._loaded.get(path) or self._loaded.setdefault(path, self._import(path))
        except (Exception, SystemExit) as error:
            lines = [
                f.lineno
                for f in traceback.extract_tb(error.__traceback__)
                if f.filename == str(path)
            ]
            at = f" at line {lines[-1]}" if lines else ""
            raise InputError(
                f"{where}: {file} fails to import{at}: {describe(error)}. "
                "Mend the file, or install what it needs."
            ) from None
        if not hasattr(module, name):
            close = nearest(name, vars(module))
            cure = f"Did you mean {close}?" if close else "Define it there, or name another."
            raise InputError(f"{where}: {file} has no {name}. {cure}")
        return getattr(module, name)

    def digest(self) -> str:
        """Changes when any of the user's files that were imported does."""
        if self._held:  # Nothing shows whether an object is as it was, so no run is resumed.
            return secrets.token_hex(32)
        return hashlib.sha256(self._sources()).hexdigest()

    def names(self) -> frozenset[str]:
        """Each word in those files."""
        modules = map(inspect.getmodule, self._held.values())
        held = [file.read_bytes() for file in map(_file_of, modules) if file and file.is_file()]
        text = b"\0".join([self._sources(), *held]).decode(errors="replace")
        return frozenset(re.findall(r"\w+", text))

    def files(self) -> list[Path]:
        return sorted({*self._loaded, *self._included, *self._modules().values()})

    def _sources(self) -> bytes:
        return b"\0".join(path.read_bytes() for path in self.files())

    def _import(self, path: Path) -> ModuleType:
        for root in {self._folder.resolve(), path.parent} - set(self._roots):
            self._roots.append(root)
            sys.path.insert(0, str(root))
        name = path.stem
        if taken := sys.modules.get(name):
            if _file_of(taken) == path:  # Another of the user's files has imported it.
                return taken
            name = f"_askfirst_{len(self._loaded)}_{name}"
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        # From the source, since cached bytecode misses an edit made within the same second.
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
        return module

    def _modules(self) -> dict[str, Path]:
        files = {name: _file_of(sys.modules[name]) for name in sys.modules.keys() - self._before}
        return {name: file for name, file in files.items() if file and self._is_users(file)}

    def _is_users(self, file: Path) -> bool:
        if file in self._loaded:
            return True
        return any(map(file.is_relative_to, self._roots)) and not _is_library(file)


def _file_of(module: object) -> Path | None:
    file = getattr(module, "__dict__", {}).get("__file__")
    return Path(file).absolute() if isinstance(file, str) else None


def located(error: BaseException) -> str:
    """An exception in one line, with the last place in the user's own code that it came through."""
    files = (
        (Path(each.filename), each.lineno) for each in traceback.extract_tb(error.__traceback__)
    )
    places = [
        f"{file.name}, line {line}"
        for file, line in files
        if file.suffix == ".py" and not _is_library(file)
    ]
    return describe(error) + (f" ({places[-1]})" if places else "")


def _is_library(file: Path) -> bool:
    libraries = (_PACKAGE, Path(sys.prefix, "lib"), Path(sys.base_prefix, "lib"))
    return "site-packages" in file.parts or any(map(file.is_relative_to, libraries))


async def open_tools(toolbox: Toolbox, reference: str | None, where: str, seconds: float) -> None:
    try:
        async with asyncio.timeout(seconds):
            await toolbox.open()
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{where}: {reference} fails to start: "
            f"{describe(error)}. It must take a case's context and yield a list of functions."
        ) from None
