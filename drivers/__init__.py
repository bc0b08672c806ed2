"""Pen input. Every tablet, the mouse and scripted playback give the same events."""
