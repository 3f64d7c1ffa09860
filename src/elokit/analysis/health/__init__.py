"""The checks that an audit makes."""
