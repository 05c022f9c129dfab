"""Effects, as the daemon describes them."""
import inspect
import itertools
import keyword
import numbers
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from . import _library


@dataclass(frozen=True)
class Effect:
    """One effect and its keys. A list gives a key several values, and a tuple is a region or a point."""

    name: str
    keys: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Kind:
    """One of the daemon's effects: the function that builds it, and whether it may change the picture's size."""

    make: Callable[..., Effect]
    resizes: bool


def _items(pointers: Any) -> Iterator[Any]:
    return (pointer.contents for pointer in itertools.takewhile(bool, pointers))


def _as_places(value: Any) -> list[object]:
    """Turns one region or point, or several, into a list of tuples or texts. Detectors give lists and arrays."""
    if isinstance(value, (str, tuple)) and len(value) and not isinstance(value[0], (list, tuple)):
        return [value]
    if any(isinstance(item, numbers.Real) for item in value):
        return [tuple(value)]
    return [item if isinstance(item, str) else tuple(item) for item in value]


def _word(key: str) -> str:
    """A key as the name of a Python argument, such as mask_covers or from_."""
    return key.replace("-", "_") + "_" * keyword.iskeyword(key)


def _function(description: Any) -> Callable[..., Effect]:
    name = description.name.decode()
    keys = {_word(key.name.decode()): key for key in _items(description.parameters)}
    places = {key.name.decode() for key in keys.values() if key.type in _library.PLACE_KEYS}

    def make(first: object = None, /, **values: object) -> Effect:
        given = {"": first, **{key.rstrip("_").replace("_", "-"): value for key, value in values.items()}}
        return Effect(name, {key: _as_places(value) if key in places else value
                             for key, value in given.items() if value is not None})

    make.__name__ = make.__qualname__ = name
    make.__doc__ = "\n".join([description.summary.decode(), ""] + [
        f"{word}{f' ({key.unit.decode()})' if key.unit else ''}: {key.help.decode()}" for word, key in keys.items()])
    setattr(make, "__signature__", inspect.Signature(
        [inspect.Parameter(word, inspect.Parameter.KEYWORD_ONLY, default=None) for word in keys]))
    return make


def describe(handle: int) -> dict[str, Kind]:
    kinds = {}
    for description in _items(_library.call("describe", handle)):
        kind = Kind(_function(description), not any(key.shared for key in _items(description.parameters)))
        kinds.update({name.decode(): kind for name in (description.name, description.alias) if name})
    return kinds
