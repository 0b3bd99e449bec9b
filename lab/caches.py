"""Caches that do not run out when a class works on many data sets, and do not keep what nobody uses any more."""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary, WeakValueDictionary

F = TypeVar("F", bound=Callable[..., Any])


def while_held(recent: int) -> Callable[[F], F]:
    """Remembers that many recent results, and any other for as long as someone holds on to it."""

    def decorate(function: F) -> F:
        held: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

        @lru_cache(maxsize=recent)
        @wraps(function)
        def cached(*arguments: Hashable) -> Any:
            if (result := held.get(arguments)) is None:
                result = held.setdefault(arguments, function(*arguments))
            return result

        return cast(F, cached)

    return decorate


def while_alive(function: F) -> F:
    """Remembers the result for as long as the one argument lives."""
    results: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()

    @wraps(function)
    def cached(argument: Hashable) -> Any:
        if (result := results.get(argument)) is None:
            result = results[argument] = function(argument)
        return result

    return cast(F, cached)
