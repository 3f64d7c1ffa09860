"""Decides whether to compile, and with `shapes` is all that imports numba."""

from __future__ import annotations

import hashlib
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from elokit.engine.loop import loop_for
from elokit.systems.kernel import JITABLE, Kernel

_SECONDS_TO_LOAD = 1.0  # About what importing numba and loading a cached kernel costs.
_FEWEST_SEATS = 64  # Below this, calling compiled code costs more than it saves.
# Kernels allocate nothing, so reference counting is off; with it, passing tuples of arrays costs threefold.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}

_lock = threading.Lock()
_compiled: dict[Kernel, Callable[..., None]] = {}
_registered: set[Callable[..., Any]] = set()
_seconds_asked_for: dict[Kernel, float] = defaultdict(float)


def worth_compiling(kernel: Kernel, seats: int) -> bool:
    """Whether this job, with those that the process has already run, repays loading numba."""
    mode = os.environ.get("ELOKIT_COMPILE")
    if kernel.microseconds is None or mode in ("always", "never"):
        return kernel.microseconds is not None and mode == "always"
    if seats < _FEWEST_SEATS:
        return False
    _seconds_asked_for[kernel] += seats * kernel.microseconds / 1e6
    return kernel in _compiled or _seconds_asked_for[kernel] > _SECONDS_TO_LOAD


def compiled_loop(kernel: Kernel) -> Callable[..., None]:
    with _lock:
        if kernel not in _compiled:
            _compiled[kernel] = _compile(kernel)
        return _compiled[kernel]


def _compile(kernel: Kernel) -> Callable[..., None]:
    import numba
    from numba.extending import register_jitable

    import elokit.engine.shapes  # noqa: F401  It teaches numba `prefetch`.

    for function in JITABLE:
        if function not in _registered:
            register_jitable(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
            _registered.add(function)
    folder = _cache_folder(kernel)
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = os.fspath(folder or users_folder)
    try:
        dispatcher: Callable[..., None] = numba.njit(nogil=True, cache=folder is not None, **_OPTIONS)(loop_for(kernel))
    finally:
        numba.config.CACHE_DIR = users_folder
    return dispatcher


def _cache_folder(kernel: Kernel) -> Path | None:
    """A folder named for the kernel's sources, since numba only notices changes to the loop's own file."""
    try:
        digest = hashlib.sha256(kernel.step.__qualname__.encode())
        for name in sorted(_modules_behind({__name__, kernel.step.__module__, kernel.expect.__module__})):
            digest.update(Path(sys.modules[name].__file__ or "").read_bytes())
        home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
        folder = Path(home, "elokit", f"{kernel.step.__module__}-{digest.hexdigest()[:16]}")
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # No home, or a read-only one: compile afresh each time.
        return None
    return folder if os.access(folder, os.W_OK) else None


def _modules_behind(names: set[str]) -> set[str]:
    """These modules, and every module whose kernel functions they can reach."""
    values = [value for name in names for value in vars(sys.modules[name]).values()]
    reached = {function.__module__ for function in JITABLE if any(function is value for value in values)}
    reached |= {loop_for.__module__}
    return names if reached <= names else _modules_behind(names | reached)
