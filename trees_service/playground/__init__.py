"""The playground: its page, served on this machine or written as a static site."""
