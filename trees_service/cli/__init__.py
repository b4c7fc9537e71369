"""The command: arguments, files, terminals and exit status."""
