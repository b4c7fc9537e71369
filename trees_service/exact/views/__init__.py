"""What a reply shows of a grown tree: its trace, its regions and an explanation."""
