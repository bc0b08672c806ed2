"""Files that only their owner can read, and that a power cut leaves whole or absent."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_WINDOWS_FILE_OWNER = "*S-1-3-4"


def make_private(path: Path) -> None:
    if sys.platform == "win32":
        grant = ["/inheritance:r", "/grant:r", f"{_WINDOWS_FILE_OWNER}:F"]
        subprocess.run(["icacls", str(path.resolve()), *grant], check=True, capture_output=True)
    else:
        path.chmod(0o600)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give an empty private file to fill, then move it to `path` for good."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    os.close(descriptor)
    draft = Path(name)
    try:
        make_private(draft)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        move(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_private(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def move(source: Path, target: Path) -> None:
    source.replace(target)
    if sys.platform != "win32":  # Windows cannot open a folder, and journals the rename itself
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
