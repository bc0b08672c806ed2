"""From pen events to a Signature, and back."""

from collections.abc import Iterable

import numpy as np

from drivers.events import PenEvent
from kiosk.ink.errors import TooLittleInk
from kiosk.ink.signature import Signature

_OPTIONAL_CHANNELS = ("pressure", "tilt_x", "tilt_y")


def to_signature(events: Iterable[PenEvent]) -> Signature:
    """Keep every sample as it came. A channel is kept if every touching sample has it."""
    samples = list(events)
    touching = [sample for sample in samples if sample.contact]
    if not touching:
        raise TooLittleInk("there is no ink: the pen never touched the pad")
    optional = {
        name: [getattr(sample, name) or 0.0 for sample in samples]
        for name in _OPTIONAL_CHANNELS
        if all(getattr(sample, name) is not None for sample in touching)
    }
    return Signature(
        t=np.array([sample.t for sample in samples]) - samples[0].t,
        x=[sample.x for sample in samples],
        y=[sample.y for sample in samples],
        down=[sample.contact for sample in samples],
        **optional,
    )


def to_events(signature: Signature) -> list[PenEvent]:
    """The events that a tablet would have sent, with every channel."""
    columns = {name: values.tolist() for name, values in signature.channels.items()}
    columns["contact"] = columns.pop("down")
    rows = zip(*columns.values(), strict=True)
    return [PenEvent(**dict(zip(columns, row, strict=True))) for row in rows]
