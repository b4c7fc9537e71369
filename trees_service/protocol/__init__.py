"""What every layer shares: errors, limits, validation, the call and the codec."""
