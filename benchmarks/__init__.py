"""Timings of every feature through every interface: `uv run --group benchmarks -m benchmarks`."""
