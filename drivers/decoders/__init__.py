"""From a device's bytes to pen events. Nothing here does I/O or reads a clock.

An identity holds what a device says about itself, and makes the decoder for it. Transports and
recordings both supply an identity and timed packets, so they share every decoder:

    decoder = identity.decoder()
    events = decoder.decode(t, packet)
"""
