from kiosk.synthetic import as_mouse
from tests.counter.conftest import only_sqlite
from tests.counter.rig import MOUSE, genuine, request_and_sign


@only_sqlite
def test_a_mouse_is_not_given_the_error_rates_of_pens(counter):
    enrolment = counter.begin_enrolment("1001", "Demo signer", by="admin")
    for n in range(8):
        if not enrolment.complete:
            enrolment.add(as_mouse(genuine(n)), MOUSE)
    enrolment.save(consent=True)
    visit = request_and_sign(counter, as_mouse(genuine(9)), device=MOUSE)
    facts = counter.evidence.facts(visit.id, by="admin")
    assert (facts.outcome, facts.error_rates) == ("accepted", [])
