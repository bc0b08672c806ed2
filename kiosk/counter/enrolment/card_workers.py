"""Reading and checking each person's cards for an import, on several cores."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress
from functools import partial

import cv2

from kiosk.counter.enrolment.enrolments import check_files
from kiosk.formats.cards import CardReader
from kiosk.formats.import_list import BadRow, ListedCard
from kiosk.ink.errors import InkError
from kiosk.ink.paper import Form
from kiosk.ink.scan import Scan
from kiosk.processes import process_pool

# One person's cards, and what reading them gave: a scan for each, or the rows that failed.
Cards = Sequence[ListedCard]
CardScans = tuple[list[Scan], list[BadRow]]

# The workers stay only this many people ahead of the store, which keeps memory flat.
_PEOPLE_AHEAD = 16
_CRASHED = "reading this ID's cards crashed or ran out of memory: scan them again"

_worker_reader: CardReader


def read_people(
    people: Sequence[Cards], forms: Sequence[Form], workers: int
) -> Generator[CardScans, None, None]:
    """Each person's result, in order. A single worker runs in this process."""
    if workers == 1:
        with closing(CardReader(forms)) as reader:
            yield from (_read(reader, cards) for cards in people)
        return
    done = 0
    while done < len(people):
        with suppress(BrokenProcessPool):
            for result in _in_pool(people[done:], forms, workers):
                done += 1
                yield result
        # A worker has died. Trying the next person alone shows whether their cards are to blame.
        if suspect := people[done : done + 1]:
            done += 1
            try:
                yield from _in_pool(suspect, forms, 1)
            except BrokenProcessPool:
                yield [], [BadRow(card.row, card.id, _CRASHED) for card in suspect[0]]


def _read(reader: CardReader, cards: Cards) -> CardScans:
    scans, bad_rows = {}, []
    for card in cards:
        try:
            scans[f"row {card.row}"] = reader.read(card)
        except InkError as error:
            bad_rows.append(BadRow(card.row, card.id, str(error)))
    if bad_rows:
        return [], bad_rows
    try:
        check_files(scans)
    except InkError as error:
        causes = (str(error).removeprefix(f"row {card.row}: ") for card in cards)
        return [], [BadRow(it.row, it.id, cause) for it, cause in zip(cards, causes, strict=True)]
    return list(scans.values()), []


def _in_pool(people: Sequence[Cards], forms: Sequence[Form], workers: int) -> Iterator[CardScans]:
    pool = process_pool(workers, partial(_start_worker, [bytes(form) for form in forms]))
    pending: deque[Future[CardScans]] = deque()
    try:
        for cards in people:
            pending.append(pool.submit(_read_in_worker, cards))
            if len(pending) > _PEOPLE_AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(encoded_forms: list[bytes]) -> None:
    global _worker_reader
    cv2.setNumThreads(1)
    _worker_reader = CardReader([Form(encoded) for encoded in encoded_forms])


def _read_in_worker(cards: Cards) -> CardScans:
    return _read(_worker_reader, cards)
