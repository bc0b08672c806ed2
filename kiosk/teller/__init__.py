"""The HTTP API and the teller's page. Every rule is the counter's: this only carries them."""
