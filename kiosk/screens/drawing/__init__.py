"""From a page to pixels. Nothing here decides anything."""
