"""The errors that only a league can raise."""

from __future__ import annotations

from elokit.model.errors import DataError, ElokitError


class ConflictError(DataError):
    """The id or name is already in use for something else."""


class ForbiddenError(DataError):
    """A member may not do this, or the invitation is no longer good."""


class StorageError(ElokitError):
    """The database could not be reached, read or written."""
