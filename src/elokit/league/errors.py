"""The errors that only a league can raise."""

from __future__ import annotations

from elokit.model.errors import DataError, ElokitError


class ConflictError(DataError):
    """The id or name is already in use for something else."""


class StorageError(ElokitError):
    """The database could not be reached, read or written."""
