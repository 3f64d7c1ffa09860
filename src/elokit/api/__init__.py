"""The public calls. Each turns a source, a league too, into a job for the layers beneath."""
