"""Reading the numbers in a pickle, while importing and calling nothing that it names."""

from __future__ import annotations

import io
import pickle

import numpy as np

_NUMBER_TYPES = ("f2", "f4", "f8", "i4", "i8")


class Record:
    """Stands for any class, function or object in a pickle, and only keeps what it was given."""

    arguments: tuple[object, ...] = ()
    state: object = None

    def __new__(cls, *arguments: object, **keywords: object) -> Record:
        record = super().__new__(cls)
        record.arguments = arguments
        return record

    def __call__(self, *arguments: object) -> Record:
        return Record(*arguments)

    def __setstate__(self, state: object) -> None:
        self.state = state

    def __setitem__(self, key: object, value: object) -> None:
        """The items of a dict's subclass are not needed."""

    def extend(self, items: object) -> None:
        """Nor are those of a list's."""


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type[Record]:
        return type("Record", (Record,), {})  # A class of its own, as a pickle can set attributes on it.


def load(content: bytes) -> object:
    """Plain values as they were saved, and a :class:`Record` for every other object."""
    return _Unpickler(io.BytesIO(content)).load()


def attribute(record: object, name: str) -> object:
    """An attribute of a pickled object."""
    if not (isinstance(record, Record) and isinstance(record.state, dict) and name in record.state):
        raise ValueError(f"it has no {name}")
    return record.state[name]


def array(record: object) -> np.ndarray:
    """A pickled NumPy array of numbers."""
    match record:
        case Record(state=(_, tuple(shape), Record() as dtype, False, bytes(data))):
            pass
        case Record(arguments=(bytes(data) | bytearray(data), Record() as dtype, tuple(shape), "C")):  # Protocol 5.
            pass
        case _:
            raise ValueError("it holds something else where an array should be")
    match dtype:
        case Record(arguments=(kind, *_), state=(_, "<", *_)) if kind in _NUMBER_TYPES:
            return np.frombuffer(data, f"<{kind}").reshape(shape).copy()
    raise ValueError("it holds an array of something else than numbers")
