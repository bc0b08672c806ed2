"""The signatures that a script names: files, folders, patterns and synthetic signers."""

import glob
import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from kiosk.formats.reading import files_in, read
from kiosk.ink.signature import Signature
from kiosk.synthetic import Signer

MAX_SIGNATURES = 10_000

_SYNTHETIC = re.compile(r"(signer|forger):(\d{1,9}):(\d{1,5})(?:-(\d{1,5}))?", re.IGNORECASE)


class Sources:
    """Paths are taken from `folder`, where the script lies."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._room = MAX_SIGNATURES

    def load(self, names: list[str]) -> list[tuple[str, Signature]]:
        found = list(islice(chain.from_iterable(map(self._find, names)), self._room + 1))
        self._room -= len(found)
        if self._room < 0:
            raise ValueError(f"more than the limit of {MAX_SIGNATURES:,} signatures in a script")
        return [(name, load()) for name, load in found]

    def _find(self, name: str) -> Iterator[tuple[str, Callable[[], Signature]]]:
        if synthetic := _SYNTHETIC.fullmatch(name):
            hand, seed, first, last = synthetic.groups()
            if int(last or first) < int(first):
                raise ValueError(f"{name}: the range runs backwards")
            signer = Signer(int(seed))
            write = signer.genuine if hand.lower() == "signer" else signer.forgery
            for number in range(int(first), int(last or first) + 1):
                yield f"{hand.lower()}:{seed}:{number}", partial(write, number)
        else:
            for path in self._files(name.replace("\\", "/")):
                yield os.path.normpath(path), partial(_read_pen, path)

    def _files(self, name: str) -> list[Path]:
        path = self._folder / name
        if path.exists():
            found = files_in(path) if path.is_dir() else [path]
        else:
            matches = glob.glob(name, root_dir=self._folder)  # noqa: PTH207 (it may be absolute)
            found = sorted(self._folder / match for match in matches)
        if not found:
            raise ValueError(f"{path}: no such signature file")
        return found


def _read_pen(path: Path) -> Signature:
    if not isinstance(ink := read(path), Signature):
        raise ValueError(f"{path}: a picture cannot be played through a pen")
    return ink
