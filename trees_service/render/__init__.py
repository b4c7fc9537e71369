"""Replies for people. `reports` says what to show; `text` and `html` each lay it out."""
