"""Thin I/O: each transport lists its devices, and carries packets from them to a decoder."""
