"""Searching people whose names are sealed.

Each word of a name or ID is filed in one of a thousand buckets, by a keyed hash of its first three
letters. That narrows a search a thousandfold, and is too coarse to spell a name from.
"""

from collections.abc import Iterator
from itertools import chain, islice

from kiosk.counter import dossier
from kiosk.counter.records import Person
from kiosk.counter.shelves import RecordKind
from kiosk.counter.texts import folded, words
from templates_store.transaction import Transaction

_PREFIX = 3
_BUCKETS = 1024
# One or two letters pick no bucket, so they are looked for among the newest people.
_NEWEST = 200


def file(transaction: Transaction, person: Person) -> None:
    for bucket in _buckets(transaction, person):
        rank = round(person.consent.at * 1000)
        transaction.put(bucket, person.handle, person.id.encode(), owner=person.handle, rank=rank)


def unfile(transaction: Transaction, person: Person) -> None:
    for bucket in _buckets(transaction, person):
        transaction.delete(bucket, person.handle)


def search(transaction: Transaction, text: str) -> Iterator[Person]:
    """The person with that ID, or else those whose words start with the words given."""
    if exact := dossier.PEOPLE.get(transaction, folded(text)):
        yield exact
        return
    wanted = words(text)
    if not wanted:
        yield from () if text.strip() else dossier.PEOPLE.scan(transaction)
        return
    longest = max(wanted, key=len)
    filed = transaction.scan(_bucket(transaction, longest))
    candidates = chain(
        (dossier.require(transaction, record.content.decode()) for record in filed),
        islice(dossier.PEOPLE.scan(transaction), _NEWEST if len(longest) < _PREFIX else 0),
    )
    seen = set()
    for person in candidates:
        own = _words(person)
        if person.id not in seen and all(any(w.startswith(start) for w in own) for start in wanted):
            seen.add(person.id)
            yield person


def _words(person: Person) -> list[str]:
    return words(f"{person.id} {person.name}")


def _buckets(transaction: Transaction, person: Person) -> set[str]:
    return {_bucket(transaction, word) for word in _words(person)}


def _bucket(transaction: Transaction, word: str) -> str:
    number = int(transaction.keys.blind(RecordKind.WORD, word[:_PREFIX]), 16) % _BUCKETS
    return f"{RecordKind.WORD}-{number}"
