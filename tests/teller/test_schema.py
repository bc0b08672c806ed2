"""Calls generated from the OpenAPI schema, at a server on loopback."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from schemathesis.checks import not_a_server_error

from kiosk.settings import Settings, TellerSettings


@pytest.fixture
def settings():
    return Settings(teller=TellerSettings(requests_per_minute=10**6, request_seconds=5))


def test_no_generated_call_gives_a_server_error(branch):
    schema = schemathesis.openapi.from_url(f"{branch.url}/openapi.json")
    token = {"Authorization": f"Bearer {branch.tokens['Admin 1']}"}
    statuses = set()

    @hypothesis_settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(schema.as_strategy())
    def call(case):
        statuses.add(case.call_and_validate(headers=token, checks=[not_a_server_error]).status_code)

    call()
    assert {200, 404, 422} <= statuses
