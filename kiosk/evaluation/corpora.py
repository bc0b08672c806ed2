"""Finding out who wrote which file in a corpus."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from kiosk.evaluation.parallel import in_parallel
from kiosk.formats.reading import files_in, read
from kiosk.ink.errors import InkError, TooLittleInk
from kiosk.ink.kinds import Ink, Kind
from kiosk.ink.signature import Signature
from kiosk.matching.template import check_query

SVC_GENUINE = 20

_SVC = re.compile(r"u(\d+)s(\d+)")
_SIGCOMP = re.compile(r"nfi-(\d{3})\d\d(\d{3})")
_CEDAR = re.compile(r"(original|forgeries)_(\d+)_\d+")


@dataclass(frozen=True)
class Writer:
    """One person's signatures in the order of their file names, and the forgeries of them.

    Files are read on first use. One without ink is left out; any other bad file is an error.
    """

    corpus: str
    id: str
    kind: Kind
    genuine_files: tuple[Path, ...]
    forged_files: tuple[Path, ...]

    @cached_property
    def genuine(self) -> list[Ink]:
        return list(read_inked(self.genuine_files, self.kind))

    @cached_property
    def forged(self) -> list[Ink]:
        return list(read_inked(self.forged_files, self.kind))

    @property
    def checksum(self) -> str:
        """Tells pen writers apart by their first signature, whatever its name and format."""
        first = next(read_inked(self.genuine_files, self.kind), None)
        if not isinstance(first, Signature):
            return ""
        x = first.x[first.down]
        return f"{zlib.crc32((100 * (x - x[0])).round().astype('<i8').tobytes()):08x}"


@dataclass(frozen=True)
class Corpus:
    layout: str
    kind: Kind
    writers: tuple[Writer, ...]
    has_pressure: bool  # This is judged by its first file.

    def has_later(self, sitting: int) -> bool:
        """Whether any signature is from another day than a writer's first `sitting` ones."""
        longest = max(len(writer.genuine_files) for writer in self.writers)
        return self.layout in ("SVC2004", "folders") and longest > sitting


def load_corpus(folder: Path) -> Corpus:
    """Find SVC2004, SigComp2009, CEDAR, or `<person>/genuine/` and `<person>/forged/` folders."""
    layouts = set()
    genuine: dict[str, list[Path]] = defaultdict(list)
    forged: dict[str, list[Path]] = defaultdict(list)
    for path in _files_below(folder, depth=2):
        if label := _label(path):
            layout, id, is_genuine = label
            layouts.add(layout)
            (genuine if is_genuine else forged)[id].append(path)
    folders = ({path.parent for path in own} for own in genuine.values())
    if len(layouts) > 1 or any(len(own) > 1 for own in folders):
        raise InkError(f"{folder}: holds several corpora: name the folder of one")
    if not genuine:
        raise InkError(
            f"{folder}: no corpus here: expected signatures in <person>/genuine/ and "
            "<person>/forged/, or the files of SVC2004, SigComp2009 or CEDAR"
        )
    first = _first_readable(list(chain(*genuine.values())))
    kind, has_pressure = first.kind, isinstance(first, Signature) and first.pressure is not None
    ids = sorted(genuine, key=lambda id: (len(id), id))
    writers = (Writer(str(folder), id, kind, tuple(genuine[id]), tuple(forged[id])) for id in ids)
    return Corpus(layouts.pop(), kind, tuple(writers), has_pressure)


def without_bad_files(corpus: Corpus, cores: int | None) -> tuple[Corpus, list[InkError]]:
    """What is left of the corpus, and for each file that cannot be read, why."""
    found = in_parallel(_bad_files, corpus.writers, "Reading", cores)
    writers = tuple(
        replace(
            writer,
            genuine_files=tuple(path for path in writer.genuine_files if path not in bad),
            forged_files=tuple(path for path in writer.forged_files if path not in bad),
        )
        for writer, bad in zip(corpus.writers, found, strict=True)
        if not bad.keys() >= set(writer.genuine_files)
    )
    return replace(corpus, writers=writers), [error for bad in found for error in bad.values()]


def read_inked(paths: Iterable[Path], kind: Kind | None = None) -> Iterator[Ink]:
    """Read each file that has ink in it."""
    for path in paths:
        try:
            ink = read(path)
        except TooLittleInk:
            continue
        if kind and ink.kind != kind:
            raise InkError(f"{path}: {ink.kind} ink in a corpus of {kind} ink")
        yield ink


def usable(inks: Iterable[Ink]) -> list[Ink]:
    """The inks that are large enough to be judged."""
    found = []
    for ink in inks:
        with suppress(TooLittleInk):
            check_query(ink)
            found.append(ink)
    return found


def _bad_files(writer: Writer) -> dict[Path, InkError]:
    bad = {}
    for path in writer.genuine_files + writer.forged_files:
        try:
            list(read_inked([path], writer.kind))
        except InkError as error:
            bad[path] = error
    return bad


def _first_readable(paths: list[Path]) -> Ink:
    """If no file can be read, the last one's error is raised."""
    for path in paths[:-1]:
        with suppress(InkError):
            return read(path)
    return read(paths[-1])


def _files_below(folder: Path, depth: int) -> list[Path]:
    inner = [path for path in folder.iterdir() if path.is_dir() and not path.name.startswith(".")]
    below = [file for path in sorted(inner) if depth for file in _files_below(path, depth - 1)]
    return files_in(folder) + below


def _label(path: Path) -> tuple[str, str, bool] | None:
    """The layout that a file belongs to, whose signature it shows, and whether it is genuine."""
    name, parent = path.stem.lower(), path.parent.name.lower()
    if parent in ("genuine", "forged"):
        return "folders", path.absolute().parent.parent.name, parent == "genuine"
    if match := _SVC.fullmatch(name):
        return "SVC2004", match[1], int(match[2]) <= SVC_GENUINE
    if match := _SIGCOMP.fullmatch(name):
        return "SigComp2009", match[2], match[1] == match[2]
    if match := _CEDAR.fullmatch(name):
        return "CEDAR", match[2], match[1] == "original"
    return None
