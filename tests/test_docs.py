"""Each page's `sh` and `python` blocks run in order, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.forked_kiosk import forked_kiosk

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
posix_shell = pytest.mark.skipif(sys.platform == "win32", reason="the examples are for bash")


def as_script(block):
    """A line that ends in `# exit 1` has to exit with that status, and any other with 0."""
    block = re.sub(r"\buv run ", "", block).replace("\\\n", " ")
    return re.sub(r"(?m)^(.*?)\s+# exit (\d).*$", r"s=0; \1 || s=$?; [ $s = \2 ]", block)


@pytest.fixture(scope="session")
def _forked_kiosk(tmp_path_factory):
    with forked_kiosk(folder := tmp_path_factory.mktemp("bin")) as door:
        yield folder, door


@pytest.fixture
def shell_options(page, request, monkeypatch):
    """The README gets the installed `kiosk`, and on Linux the other pages get a quicker one."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    if page.name == "README.md" or sys.platform != "linux":
        return {}
    folder, door = request.getfixturevalue("_forked_kiosk")
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    return {"pass_fds": [door]}


@posix_shell
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, tmp_path, shell_options):
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        shell = ["bash", "-e", "-o", "pipefail", "-c", as_script(block)]
        finished = subprocess.run(
            shell if language == "sh" else [sys.executable, "-c", block],
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            **shell_options,
        )
        assert finished.returncode == 0, block + finished.stdout + finished.stderr


@posix_shell
@pytest.mark.parametrize(("block", "status"), [("true  # exit 1", 1), ("false  # exit 1", 0)])
def test_an_expected_status_is_really_checked(block, status):
    assert subprocess.run(["bash", "-ec", as_script(block)]).returncode == status


@posix_shell
@pytest.mark.parametrize("page", [ROOT / "docs" / "commands.md"])
def test_the_quicker_command_passes_on_its_status_and_its_streams(shell_options):
    script = "kiosk --version && kiosk no-such-command"
    finished = subprocess.run(["bash", "-c", script], capture_output=True, **shell_options)
    assert (finished.returncode, finished.stdout.split()[0]) == (2, b"kiosk")
    assert b"no-such-command" in finished.stderr


def test_every_link_leads_to_a_file():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
