"""Ink as it was given: pen samples and scanned paper."""
