"""The histogram grower and the models built on it. They see only bins and arrays."""
