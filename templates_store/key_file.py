"""The master key file: one key a line, newest last. Older keys stay, to open older backups."""

import json
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from templates_store.errors import WrongKey
from templates_store.private_files import write_private

_MAX_BYTES = 1024 * 1024
_HEADING = "# kiosk master key. Keep a copy, apart from the backups: they do not open without it.\n"
_KEY_LINE = re.compile(r"^[^\S\n]*kiosk-key-1:([0-9a-f]{64})[^\S\n]*$", re.MULTILINE)


def read_keys(path: Path) -> list[bytes]:
    with path.open("rb") as file:
        content = file.read(_MAX_BYTES)
    text = content.decode(json.detect_encoding(content), "replace")  # PowerShell saves UTF-16.
    keys = list(map(bytes.fromhex, _KEY_LINE.findall(text)))
    if not keys:
        raise WrongKey(f"{path} is not a key file: it has no line that starts with kiosk-key-1")
    return keys


def read_own_keys(path: Path) -> list[bytes]:
    if not path.exists():
        raise WrongKey(f"the store's key is missing: put your saved copy back at {path}")
    if sys.platform != "win32" and path.stat().st_mode & 0o077:
        with suppress(OSError):  # the disk may be read-only
            path.chmod(0o600)  # a copy that was put back by hand may be readable by others
    return read_keys(path)


def keys_at_hand(own: Path, copy: Path | None) -> list[bytes]:
    """This machine's master keys, if it has any, followed by those that only the copy has.

    Callers take the last key for the newest, so an outdated copy must not move an old key there.
    """
    keys = (read_keys(own) if own.exists() else []) + (read_keys(copy) if copy else [])
    return list(dict.fromkeys(keys))


def write_keys(path: Path, keys: Iterable[bytes]) -> None:
    lines = "".join(f"kiosk-key-1:{key.hex()}\n" for key in dict.fromkeys(keys))
    write_private(path, (_HEADING + lines).encode())
