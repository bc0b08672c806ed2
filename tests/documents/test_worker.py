import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kiosk import documents
from kiosk.documents import DocumentError, worker
from tests.documents.samples import letter
from tests.pace import HANG_SECONDS


@pytest.mark.parametrize(
    ("job", "seconds", "cause"),
    [
        (["os:abort"], 30, "damaged"),
        (["time:sleep", 600], 0.2, "more than 0.2 seconds"),
        (["builtins:bytearray", 2 * worker.MAX_MEMORY], 30, "memory"),
    ],
    ids=["crash", "hang", "memory"],
)
def test_a_failure_ends_only_the_child(job, seconds, cause):
    if cause == "memory" and sys.platform != "linux":
        pytest.skip("neither macOS nor Wine enforces the memory limit")
    with pytest.raises(DocumentError, match=cause):
        worker.run(*job, seconds=seconds)
    assert documents.render_page(letter(), 0, 800).width == 800


def test_a_slow_import_is_not_taken_for_a_slow_pdf(tmp_path, monkeypatch):
    done, after, imported = tmp_path / "done", worker._after, []
    source = f"import os, time; time.sleep(0.2); os.mkdir({str(done)!r}); one = lambda: 1"
    (tmp_path / "slow.py").write_text(source, "utf-8")

    def noting_the_import(seconds, action):
        imported.append(done.exists())
        return after(HANG_SECONDS, action)

    monkeypatch.setattr(worker, "_after", noting_the_import)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(worker, "_idle", [])  # A new child is given the new path.
    assert worker.run("slow:one", seconds=HANG_SECONDS) == 1
    assert imported == [False, True]  # The job's own timer is the second.
    worker._stop_idle()


def test_threads_each_get_their_own_page():
    pdf, widths = letter(), range(100, 112)
    with ThreadPoolExecutor(2) as threads:
        images = threads.map(lambda width: documents.render_page(pdf, 0, width), widths)
    assert [image.width for image in images] == list(widths)


def test_the_turner_gives_each_page():
    pdf = letter(3)
    turner = documents.PageTurner(pdf, 300)
    for page in (0, 1, 2, 0):
        assert turner.page(page).result() == documents.render_page(pdf, page, 300)
    with pytest.raises(DocumentError, match="no page 4"):
        turner.page(3).result()
    turner.close()


def test_importing_loads_no_pdf_library():
    heavy = "{'pyhanko', 'pypdfium2', 'reportlab', 'numpy'}"
    code = f"import sys, kiosk.documents; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"
