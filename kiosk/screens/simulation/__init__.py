"""Driving the real screens without a person: for `kiosk simulate`, the demo and tests."""
