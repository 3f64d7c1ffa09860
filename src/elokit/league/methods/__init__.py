"""The methods of `League` that write, a file for each subject. Each opens a transaction and calls `writes/`."""
