"""Error rates on corpora of real signatures."""
