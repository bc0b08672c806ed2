"""Pictures of ink and of comparisons, for the command line, the admin and the teller."""
