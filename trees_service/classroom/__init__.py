"""A class, from its roster to its marks. Nothing here writes a file; the commands do."""
