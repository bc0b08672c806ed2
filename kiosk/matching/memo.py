"""Work done once for each immutable object, and forgotten with that object."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

Subject = TypeVar("Subject")
Result = TypeVar("Result")


def once_each(work: Callable[[Subject], Result]) -> Callable[[Subject], Result]:
    """Unlike `functools.cache`, this keeps nobody's ink alive."""
    results: WeakKeyDictionary[Subject, Result] = WeakKeyDictionary()

    @wraps(work)
    def remembered(subject: Subject) -> Result:
        if subject not in results:
            results[subject] = work(subject)
        return results[subject]

    return remembered
