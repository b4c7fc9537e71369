"""Small models with full traces, bit-identical to the reference script."""
