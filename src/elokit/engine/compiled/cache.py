"""Compiled loops on disk, kept so that neither a race nor a damaged file can change a rating.

numba's own cache numbers its files through an index that it does not lock, so two first runs can swap their loops.
Here each file is named for all that went into it, appears whole or not at all, and is checked before it is used.
Importing this module imports numba.
"""

from __future__ import annotations

import contextlib
import hashlib
import pickle
import sys
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import caching, compiler, serialize
from numba.core.runtime import rtsys

from elokit.engine import loop
from elokit.engine.compiled import shapes
from elokit.engine.compiled.background import cache_folder
from elokit.model.atomic import replacing
from elokit.model.errors import DataError
from elokit.systems.kernel import JITABLE, Kernel

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class LoopCache(caching.NullCache):  # type: ignore[misc]
    """What a numba dispatcher asks before it compiles. Any trouble is a miss, and the loop is compiled afresh."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            path = self._path(signature, context.codegen())
            stored = path.read_bytes()
        except (OSError, RuntimeError):  # RuntimeError: there is no home folder.
            return None
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum != _checksum(path, content):
            return None
        rtsys.initialize(context)  # All that loading needs of `context.refresh()`, which takes far longer.
        return compiler.CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # Its code holds addresses of this process.
            return
        with contextlib.suppress(OSError, RuntimeError, DataError):
            path, content = self._path(signature, result.codegen), serialize.dumps(result._reduce())
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(_checksum(path, content) + content)

    def _path(self, signature: Any, codegen: Any) -> Path:
        made_with = (str(signature), codegen.magic_tuple(), numba.__version__, np.__version__, sys.version)
        digest = hashlib.sha256(repr(made_with).encode() + sources_digest(self.kernel))
        return cache_folder() / f"{self.kernel.step.__module__}-{digest.hexdigest()[:32]}.loop"


def _checksum(path: Path, content: bytes) -> bytes:
    """It covers the name, so that a sound file under another loop's name is refused too."""
    return hashlib.sha256(path.name.encode() + content).digest()


def sources_digest(kernel: Kernel) -> bytes:
    """Of all the code that the kernel's loop is compiled from, and of the constants that it imports."""
    functions = [each for part in (kernel, kernel.inner) if part for each in (part.enter, part.expect, part.step)]
    digest = hashlib.sha256(repr([(each.__module__, each.__qualname__) for each in functions]).encode())
    for name in sorted(_modules_behind({loop.__name__, shapes.__name__, *(each.__module__ for each in functions)})):
        module = sys.modules[name]
        digest.update(Path(module.__file__ or "").read_bytes())
        for value in vars(module).values():
            if isinstance(value, int | float | np.ndarray):
                digest.update(np.asarray(value).tobytes())
    return digest.digest()


def _modules_behind(names: set[str]) -> set[str]:
    """These modules, and every module whose kernel functions they can reach."""
    values = {id(value) for name in names for value in vars(sys.modules[name]).values()}
    reached = {function.__module__ for function in JITABLE if id(function) in values}
    return names if reached <= names else _modules_behind(names | reached)
