"""Calls generated from the OpenAPI schema, at a server on loopback."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from kiosk.settings import Settings, TellerSettings
from kiosk.teller.waiting import RequestWaiter
from tests.teller.rig import ID, by_another, pdf

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]


@pytest.fixture
def settings():
    return Settings(teller=TellerSettings(requests_per_minute=10**6))


@pytest.mark.long
def test_every_answer_is_as_the_schema_says_and_none_a_server_error(branch, monkeypatch):
    result = RequestWaiter.result  # A generated call may ask to wait for an hour.
    monkeypatch.setattr(
        RequestWaiter, "result", lambda self, visit, wait: result(self, visit, min(wait, 0.01))
    )
    visit_id = branch.ask().json()["id"]
    branch.answer(*map(by_another, range(3)))
    # Made-up IDs would stop every call at 404.
    known = {"person_id": ID, "visit_id": visit_id, "request_id": visit_id}
    known["document_id"] = branch.counter.documents.add(pdf(), by="test").id
    token = {"Authorization": f"Bearer {branch.tokens['Admin 1']}"}
    statuses = set()

    def call(case, use_known):
        if use_known and case.path_parameters:
            case.path_parameters = {
                name: known.get(name, value) for name, value in case.path_parameters.items()
            }
        statuses.add(case.call_and_validate(headers=token, checks=CHECKS).status_code)

    quick = hypothesis_settings(max_examples=12, suppress_health_check=list(HealthCheck))
    schema = schemathesis.openapi.from_url(f"{branch.url}/openapi.json")
    for operation in schema.get_all_operations():
        cases = st.one_of(operation.ok().as_strategy(mode) for mode in GenerationMode)
        quick(given(cases, st.booleans())(call))()
    assert {200, 404, 422} <= statuses
