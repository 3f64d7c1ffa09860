"""Whether a job repays compiling, and each kernel's compiled loop. numba is imported only when one is asked for."""

from __future__ import annotations

import os
import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Any, cast

from elokit.engine.loop import loop_for
from elokit.systems.kernel import JITABLE, Kernel

_SECONDS_TO_LOAD = 1.0  # About what importing numba and loading a cached kernel costs.
_FEWEST_SEATS = 64  # Below this, calling compiled code costs more than it saves.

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

    from elokit.engine.compiled.cache import LoopCache, sources_digest
    from elokit.engine.compiled.shapes import OPTIONS

    for function in JITABLE:
        if function not in _registered:
            register_jitable(forceinline=True, no_cfunc_wrapper=True, **OPTIONS)(function)
            _registered.add(function)
    replay = loop_for(kernel)
    # Machine code is found by name, and loops that different processes compiled must not share one.
    replay.__qualname__ = f"replay_{sources_digest(kernel).hex()[:16]}"
    dispatcher: Any = numba.njit(nogil=True, **OPTIONS)(replay)
    dispatcher._cache = LoopCache(kernel)
    return cast("Callable[..., None]", dispatcher)
