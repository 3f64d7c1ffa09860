"""Compiling for later runs, while this one interprets. Nothing here imports numba.

One process at a time compiles, at the lowest priority and for a limited time. It writes to the cache as any run does.
"""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import os
import pickle
import sys
import threading
import time
import zlib
from pathlib import Path

from elokit.engine import loop
from elokit.systems.kernel import Kernel

MOST_SECONDS = 300
_PROGRAM = "elokit.engine.precompile"


def cache_folder() -> Path:
    """Raises `RuntimeError` if there is no home folder."""
    return Path(os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache", "elokit")


def lock_path() -> Path:
    return cache_folder() / "compiling"


def is_cached(kernel: Kernel) -> bool:
    """A guess, made without loading numba. A wrong one costs only time."""
    try:
        return (cache_folder() / _mark_name(kernel)).exists()
    except (OSError, RuntimeError):
        return False


def mark_cached(kernel: Kernel) -> None:
    with contextlib.suppress(OSError, RuntimeError):
        (cache_folder() / _mark_name(kernel)).touch()


@functools.cache
def _mark_name(kernel: Kernel) -> str:
    modules = [loop.__name__, Kernel.__module__, *(part.step.__module__ for part in (kernel, kernel.inner) if part)]
    files = [getattr(importlib.util.find_spec(name), "origin", None) or "" for name in ("numba", "numpy")]
    files += [getattr(sys.modules[name], "__file__", None) or "" for name in modules]
    made_with = [sys.version, *((file, Path(file).stat().st_mtime) for file in files)]
    return f"{modules[-1]}-{zlib.crc32(repr(made_with).encode()):08x}.ready"


def begin(rules: object) -> bool:
    """Start compiling the loop of these rules, unless a compiler is running already. False if none can."""
    import subprocess

    if getattr(sys, "frozen", False) or not Path(sys.executable or "").name.lower().startswith("python"):
        return False
    try:
        request = pickle.dumps(rules)
        if not _take_lock():
            return True
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=cache_folder(),
            env=os.environ | {"XDG_CACHE_HOME": str(cache_folder().resolve().parent), "PYTHONPATH": _search_path()},
            start_new_session=True,
            creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0) | getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        if hasattr(os, "setpriority"):
            os.setpriority(os.PRIO_PROCESS, process.pid, 19)
        assert process.stdin
        with process.stdin:
            process.stdin.write(request)
    except (OSError, RuntimeError, pickle.PicklingError, AttributeError):
        return False
    threading.Thread(target=process.wait, daemon=True).start()
    return True


def _search_path() -> str:
    return os.pathsep.join(str(Path(folder).resolve()) for folder in sys.path if folder)


def _take_lock() -> bool:
    lock = lock_path()
    lock.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileNotFoundError):
        if abs(time.time() - lock.stat().st_mtime) > MOST_SECONDS:  # Its holder was killed.
            lock.unlink()
    try:
        lock.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
