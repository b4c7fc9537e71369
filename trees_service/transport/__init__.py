"""Bytes in, bytes out: framing and the loop. Knows nothing about trees."""
