"""Several tests read the same real scans, and lifting their ink is most of what those cost."""

import os
import pickle
import zlib
from hashlib import sha256

from kiosk.formats.reading import read


def reading_once(corpora, cache):
    """Like `read`, but the workers of a run share what they have read of the scans in `corpora`."""

    def read_once(path):
        if path.suffix.lower() != ".png" or not path.is_relative_to(corpora):
            return read(path)
        kept = cache / sha256(bytes(path)).hexdigest()
        if kept.exists():
            return pickle.loads(zlib.decompress(kept.read_bytes()))
        scan, draft = read(path), cache / f"draft-{os.getpid()}"
        draft.write_bytes(zlib.compress(pickle.dumps(scan, protocol=5), level=1))
        draft.replace(kept)
        return scan

    cache.mkdir(exist_ok=True)
    return read_once
