"""From a table to arrays: reading it, and every guess about its columns and rows."""
