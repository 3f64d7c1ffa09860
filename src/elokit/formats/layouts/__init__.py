"""The shapes in which people keep results. A layout is one module, listed in detection.py."""
