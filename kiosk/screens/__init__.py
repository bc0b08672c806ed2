"""The kiosk's window.

A view (`views/`) decides what a page says and what its buttons do, and describes that as one of
the `pages`. `drawing/` turns a page into widgets and pixels. The `controller` moves between views,
and `loop` joins it to the window and the pen. No rule lives here: views ask the counter.
"""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # it would land in `--json` output
