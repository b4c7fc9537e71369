"""Testing another program against this one: its whole replies, or its short answers."""
