import pytest

from templates_store.key_file import read_keys, write_keys


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("indent", ["", "    "])
def test_a_key_that_was_mailed_or_saved_on_windows_still_opens(tmp_path, encoding, indent):
    keys = [bytes(range(32)), bytes(range(32, 64))]
    write_keys(file := tmp_path / "key", keys)
    lines = [f"{indent}{line}\r\n" for line in file.read_text().splitlines()]
    file.write_bytes("".join(lines[1:]).encode(encoding))
    assert read_keys(file) == keys
