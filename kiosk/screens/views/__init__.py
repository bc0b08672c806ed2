"""One view for each page: what it says, and where each of its buttons leads."""
