"""The changes that can be made to a league, a file for each subject."""
