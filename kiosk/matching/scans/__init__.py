"""The default matcher for signatures on paper."""
