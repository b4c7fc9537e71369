"""Figures as plain data. The page's template writes them as SVG, and escapes their text."""
