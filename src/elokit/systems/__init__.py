"""Rating systems, one to a file, and the presets that set them up."""
