"""Any file or frame as a table of text."""
