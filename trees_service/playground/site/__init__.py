"""What an exported site has beside the page."""
