"""Verifying, enrolling and asking a counter, over HTTP."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.crowd import PAD, SIGNERS, crowd, open_counter
from benchmarks.inks import flourish, initial
from benchmarks.server import route, served
from benchmarks.timing import Timing, median, milliseconds, p99
from kiosk.counter.counter import Counter
from kiosk.counter.storage.records import Readiness
from kiosk.formats.writing import encode
from kiosk.synthetic import Signer

CROWDS = 10, 100_000
ROUNDS, TRIES_EACH, CALLERS = 7, 20, 4
FIRST_UNUSED = 5000  # the other benchmarks sign for the same people
USUAL = "a usual signature"

Upload = tuple[str, bytes]


def run() -> Iterator[Timing]:
    for people in CROWDS:
        with served(crowd(people)) as api:
            yield from _verifying(api, people)
    # A store of its own, since these enrol more people.
    with TemporaryDirectory() as folder, served(home := Path(folder)) as api:
        yield from _uploads(api)
        with open_counter(home) as counter:
            yield from _requests(counter, api)


def _verifying(api: httpx.Client, people: int) -> Iterator[Timing]:
    among = f"among {people:,} people"
    signers = [Signer(seed) for seed in range(SIGNERS)]
    # Each signature is sent once: a second time it would be a replay.
    uploads = [
        (str(person), encode(signer.genuine(FIRST_UNUSED + n), "csv"))
        for n in range(2 * ROUNDS * TRIES_EACH)
        for person, signer in enumerate(signers)
    ]
    unsent, rates, taken = iter(uploads), defaultdict(list), defaultdict(list)
    for callers in (1, CALLERS) * ROUNDS:  # Taking turns, both meet the same noise.
        share, start = list(islice(unsent, TRIES_EACH * SIGNERS)), time.perf_counter()
        with ThreadPoolExecutor(callers) as pool:
            taken[callers] += pool.map(lambda upload: _verify(api, upload), share)
        rates[callers].append(len(share) / (time.perf_counter() - start))
    for callers, each in rates.items():
        yield Timing("HTTP", f"verify {among}, {callers} at a time", median(each), "a second")
        yield Timing("HTTP", f"verify {among}, {callers} at a time, p99", p99(taken[callers]))
    gain = median(rates[CALLERS]) / median(rates[1])
    yield Timing("HTTP", f"… {CALLERS} callers against one", gain, "times", at_least=1.5)
    yield route(api, f"look up a person {among}", "/people/0")
    yield route(api, f"identify {among}", "/identify", "POST", files={"file": uploads[0][1]})


def _uploads(api: httpx.Client) -> Iterator[Timing]:
    for what, files in (
        (USUAL, [encode(Signer(0).genuine(n), "csv") for n in range(15)]),
        ("a 1 s initial", [encode(initial(n), "csv") for n in range(15)]),
        ("a 20 s flourish", [encode(flourish(n), "csv") for n in range(15)]),
        ("a scan", [encode(Signer(1).genuine(n), "png") for n in range(15)]),
    ):
        yield Timing("HTTP", f"enrol from five files, each {what}", _enrol(api, what, files[:5]))
        taken = [_verify(api, (what, file)) for file in files[5:]]
        yield Timing("HTTP", f"verify {what}, the first time", taken[0])
        yield Timing("HTTP", f"verify {what}", median(taken))
    files = [encode(Signer(0).genuine(n), "csv") for n in range(100, 200)]
    pairs = [(api.get("/me").elapsed.total_seconds(), _verify(api, (USUAL, it))) for it in files]
    unit, verifying = map(median, zip(*pairs, strict=True))
    yield Timing("HTTP", "`GET /api/me`", 1000 * unit)
    yield Timing(
        "HTTP", "a verification against that", verifying / unit / 1000, "times", at_most=3.5
    )


def _requests(counter: Counter, api: httpx.Client) -> Iterator[Timing]:
    ask = {"counter": counter.name, "person": USUAL, "purpose": "Withdraw 500.00"}
    asking, hearing = [], []
    with ThreadPoolExecutor(1) as pool:
        for n in range(20):
            counter.presence.beat(Readiness.READY)
            asking += milliseconds(lambda: api.post("/requests", json=ask).raise_for_status(), 1)
            request = counter.requests.waiting()
            assert request
            waiting = pool.submit(api.get, f"/requests/{request.id}?wait=30")
            counter.visits.answer(request).sign(Signer(0).genuine(1000 + n), PAD)
            counter.requests.cancel(request.id, by="benchmark")  # in case it was refused
            hearing += milliseconds(waiting.result, 1)
    yield Timing("HTTP", "ask a counter", median(asking))
    yield Timing("HTTP", "verdict to the waiting caller", median(hearing))
    assert request
    for what, path in (
        ("recent visits", "/visits"),
        ("comparison picture", f"/visits/{request.id}/comparison.png"),
        ("receipt", f"/requests/{request.id}/receipt"),
    ):
        yield route(api, what, path)


def _enrol(api: httpx.Client, person: str, contents: Sequence[bytes]) -> float:
    files = [("files", content) for content in contents]
    response = api.post(f"/people/{person}/enrol", files=files, data={"consent": "true"})
    return response.raise_for_status().elapsed.total_seconds() * 1000


def _verify(api: httpx.Client, upload: Upload) -> float:
    person, content = upload
    response = api.post(f"/people/{person}/verify", files={"file": content}).raise_for_status()
    if response.json()["score"] is None:
        raise RuntimeError(f"the signature was never matched: {response.text}")
    return response.elapsed.total_seconds() * 1000
