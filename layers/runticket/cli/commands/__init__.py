"""One module a command, which is its `run`."""
