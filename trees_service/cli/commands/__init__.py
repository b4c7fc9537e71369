"""Each command's flags, and what it does with them."""
