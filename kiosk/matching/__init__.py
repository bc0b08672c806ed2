"""Deciding whether ink is its owner's. Reads no settings and no file but its calibration."""
