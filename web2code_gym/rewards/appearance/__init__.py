"""What a page shows, item by item, and how far that is from what another page shows."""
