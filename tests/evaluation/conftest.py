import pytest

from kiosk.formats.writing import write
from kiosk.synthetic import Signer


def write_site(folder, people, suffix):
    for seed in range(people):
        signer = Signer(seed)
        for n in range(9):
            write(signer.genuine(n), folder / f"p{seed}" / "genuine" / f"{n + 1}{suffix}")
        for n in range(3):
            write(signer.forgery(n), folder / f"p{seed}" / "forged" / f"{n + 1}{suffix}")
    return folder


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Three people, p0 to p2, with nine genuine signatures and three forgeries each."""
    return write_site(tmp_path_factory.mktemp("site"), 3, ".csv")


@pytest.fixture(scope="session")
def paper_site(tmp_path_factory):
    return write_site(tmp_path_factory.mktemp("paper"), 2, ".png")
