"""The three matchers for pen data, and their calibration."""
