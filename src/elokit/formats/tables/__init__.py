"""Any file or frame as a table of text."""

TEAM_JOINER = "\x1f"  # Joins the items of a cell that was a list.
