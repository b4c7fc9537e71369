"""From CSV text or Python columns to numbers, dates and words. Nothing here is learned."""
