"""Two papers as they were published, for comparison. The counter never uses them."""
