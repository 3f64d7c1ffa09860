"""Alembic runs this file, inside the transaction that `Database` has opened."""

from alembic import context

from elokit.league.store.schema import VERSION_TABLE

if hasattr(context, "config"):  # Importing this file, as tools do, migrates nothing.
    context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
    context.run_migrations()
