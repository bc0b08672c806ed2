import pytest

from kiosk.synthetic import Signer


@pytest.fixture(scope="session")
def signature():
    return Signer(1).genuine(0)
