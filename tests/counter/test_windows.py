"""Permissions, network shares and open files, which differ on Windows."""

import ctypes
import os
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import mkdtemp

import pytest

from templates_store import private_files
from templates_store.errors import Damaged
from templates_store.paths import StorePaths
from templates_store.sqlite import ReadOnlySqlite, SqliteDatabase, sqlite_uri
from templates_store.undo import UndoCopies
from tests.counter.rig import back_up, counter_at, enrol

only_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows or Wine")


@pytest.fixture
def share():
    if not (root := os.environ.get("KIOSK_TEST_SHARE")):
        pytest.skip(r"set KIOSK_TEST_SHARE to a writable \\server\share")
    yield (folder := Path(mkdtemp(prefix="50% #1 ", dir=root)))
    shutil.rmtree(folder)


@pytest.fixture
def permissions(monkeypatch):
    """The rules given to Windows for each path. Wine does not keep them to be read back."""
    from templates_store import windows_access

    library, given = windows_access._advapi32, {}
    set_security = library.SetFileSecurityW

    def record(path, parts, descriptor):
        text = ctypes.c_wchar_p()
        describe = library.ConvertSecurityDescriptorToStringSecurityDescriptorW
        assert describe(descriptor, 1, parts, ctypes.byref(text), None)
        given[Path(path)] = text.value
        return set_security(path, parts, descriptor)

    monkeypatch.setattr(library, "SetFileSecurityW", record)
    return given


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\a b#1.backup"), "file:////server/share/a%20b%231.backup"),
        (PureWindowsPath(r"C:\50%\store.db"), "file:///C:/50%25/store.db"),
        (PurePosixPath("/srv/why?/store.db"), "file:///srv/why%3F/store.db"),
    ],
)
def test_a_uri_never_has_a_host(path, uri):
    assert sqlite_uri(path) == uri


def test_a_replacement_pc_restores_from_a_share(share, home, cli, tmp_path, monkeypatch):
    with counter_at(StorePaths(home, home)) as counter:
        enrol(counter)
    assert cli("store", "save-key", share).status == 0
    assert cli("store", "backup", f"{share}{os.sep}").status == 0
    [backup] = share.glob("*.backup")

    monkeypatch.setenv("KIOSK_HOME", str(tmp_path / "new"))
    restored = cli("store", "restore", backup, "--key", share / "master.key")
    assert restored.status == 0, restored.err
    assert "1001" in cli("people", "list").out
    assert {file.name for file in share.iterdir()} == {"master.key", backup.name}


@only_windows
def test_the_key_and_its_folder_name_the_account_and_a_backup_inherits(permissions, tmp_path):
    from templates_store.windows_access import account_sid

    home, backups = tmp_path / "home", tmp_path / "backups"
    with counter_at(StorePaths(home, home)) as counter:
        back_up(counter, backups / "monday.backup", by="test")

    assert re.fullmatch(r"S-1-5-21(-\d+){4}", account_sid())
    assert {home, home / "draft"} == {
        path.with_name("draft") if path.name.startswith(".kiosk-draft") else path
        for path in permissions
    }
    for path, rules in permissions.items():
        entries = re.findall(r"\(A;(\w*);FA;;;([\w-]+)\)", rules.replace("S-1-3-4", "OW"))
        assert rules.startswith("D:P(")
        assert [who for _, who in entries] == [account_sid(), "OW", "SY", "BA"]
        assert {passed_on for passed_on, _ in entries} == {"OICI" if path == home else ""}


@pytest.mark.parametrize("kind", [SqliteDatabase, ReadOnlySqlite])
def test_a_file_that_is_no_database_is_closed_at_once(kind, tmp_path, monkeypatch):
    """Windows cannot set it aside while it is open."""
    file, opened, connect = tmp_path / "store.db", [], sqlite3.connect
    file.write_bytes(b"\xaa" * 8192)

    def keep(*arguments, **options):
        opened.append(connect(*arguments, **options))
        return opened[-1]

    monkeypatch.setattr(sqlite3, "connect", keep)
    with closing(kind(file)) as database, pytest.raises(Damaged), database.transaction(write=False):
        pass
    [connection] = opened
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        connection.cursor()


@only_windows
def test_a_file_is_replaced_once_a_brief_reader_has_closed_it(tmp_path, monkeypatch):
    private_files.write_private(key := tmp_path / "master.key", b"old")
    with key.open("rb") as reader:
        monkeypatch.setattr(private_files.time, "sleep", lambda _: reader.close())
        private_files.write_private(key, b"new")
    assert key.read_bytes() == b"new"


@only_windows
def test_restoring_over_a_damaged_store_that_is_open_says_what_to_close(cli, home, tmp_path):
    cli("tokens", "create", "teller")
    cli("store", "backup", backup := tmp_path / "monday.backup")
    with (home / "store.db").open("r+b", buffering=0) as held:
        held.write(b"\xaa" * 8192)
        refused = cli("store", "restore", backup, "--force")
    assert refused.status == 2
    assert "store.db: read-only, or open in another program" in refused.err
    assert cli("store", "restore", backup, "--force").status == 0
    assert "teller" in cli("tokens", "list").out


@only_windows
def test_an_open_undo_copy_does_not_keep_an_erasure_from_the_others(home):
    (home / "undo").mkdir()
    held, other = (home / "undo" / f"unreadable-{number}.backup" for number in (1, 2))
    for copy in (held, other):
        copy.write_bytes(b"\xaa" * 8192)
    with held.open("rb"):
        UndoCopies(StorePaths(home, home)).erase({"0" * 24}, delete_unreadable=True)
    assert not other.exists()
