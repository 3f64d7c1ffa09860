"""Whether a job repays compiling, and each kernel's compiled loop. numba is imported only when one is asked for."""

from __future__ import annotations

import os
import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Any, cast

from elokit.engine.compiled import background
from elokit.engine.loop import loop_for
from elokit.systems.kernel import JITABLE, Kernel

_SECONDS_TO_LOAD = 1.0  # About what importing numba and loading a cached kernel costs.
_SECONDS_TO_COMPILE = 7.0
FEWEST_SEATS = 64  # Below this, calling compiled code costs more than it saves.

_lock = threading.Lock()
_compiled: dict[Kernel, Callable[..., None]] = {}
_registered: set[Callable[..., Any]] = set()
_loaded: set[Kernel] = set()  # Those whose loop for games of any shape this process has run.
_seconds_asked_for: dict[Kernel, float] = defaultdict(float)


def worth_compiling(kernel: Kernel, seats: int, rules: object = None) -> bool:
    """Whether this job, with those that the process has already run, is done sooner by compiled code.

    If it would be, but for the wait for the compiler, the loop of these `rules` is compiled in the background.
    """
    mode = os.environ.get("ELOKIT_COMPILE")
    if kernel.microseconds is None or mode in ("always", "never"):
        return kernel.microseconds is not None and mode == "always"
    if seats < FEWEST_SEATS:
        return False
    _seconds_asked_for[kernel] += seats * kernel.microseconds / 1e6
    asked = _seconds_asked_for[kernel]
    if kernel in _loaded or asked <= _SECONDS_TO_LOAD:
        return kernel in _loaded
    if mode == "wait" or repays_compiler(kernel, seats) or background.is_cached(kernel):
        return True
    is_on_its_way = rules is not None and background.begin(rules)
    return asked > _SECONDS_TO_COMPILE * (10 if is_on_its_way else 1)


def repays_compiler(kernel: Kernel, seats: int) -> bool:
    """Whether interpreting this one job would take longer than compiling afresh."""
    return seats * (kernel.microseconds or 0) / 1e6 > _SECONDS_TO_COMPILE


def note_loaded(kernel: Kernel) -> None:
    """The kernel's loop for games of any shape has run, so it is in this process and in the cache."""
    if kernel not in _loaded:
        _loaded.add(kernel)
        background.mark_cached(kernel)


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
