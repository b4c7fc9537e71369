"""Bytes in, bytes out: framing, the JSON codec and the loop. Knows nothing about trees."""
