"""Who should play whom."""
