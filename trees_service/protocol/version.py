"""The versions of the package and of its wire contract."""

__version__ = "0.3.0"
PROTOCOL = 1
