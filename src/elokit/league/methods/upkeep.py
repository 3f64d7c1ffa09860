"""Keeping a league safe."""

from __future__ import annotations

import os
from typing import TextIO

from elokit.league.handle import Handle, reading, writing
from elokit.league.log import archive, audit
from elokit.league.receipt import Receipt
from elokit.league.writes import rewind
from elokit.model.atomic import replacing


class UpkeepMethods(Handle):
    def verify(self) -> list[str]:
        """Returns a sentence for each way in which what is stored differs from the log and a fresh replay."""
        with reading(self) as tx:
            return audit.differences(tx)

    def rebuild(self) -> Receipt:
        """Make the stored ratings afresh, should `verify` ever find fault with them. Returns a receipt of who moved."""
        with writing(self) as tx:
            return Receipt(_moves=rewind.rebuild(tx))

    def export(self, file: str | os.PathLike[str] | TextIO) -> None:
        """Write the whole log, without tokens, as JSON lines to a path or an open text `file`.

        `import_games` restores it to an empty league.
        """
        if isinstance(file, str | os.PathLike):
            archive.check_export_name(file)
            with replacing(file) as draft, draft.open("w", encoding="utf-8", newline="") as out:
                self.export(out)
        else:
            with reading(self) as tx:
                file.writelines(archive.exported(tx))

    def backup(self, path: str | os.PathLike[str]) -> None:
        """Copy everything to a new league file at `path`, while others go on writing."""
        with reading(self) as tx:
            archive.backup(tx, path)
