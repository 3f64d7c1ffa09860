"""Webhooks: where a message may go, how it is worded, and its delivery."""
