"""What can be asked of a league."""
