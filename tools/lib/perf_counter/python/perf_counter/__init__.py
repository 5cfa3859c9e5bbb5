# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
"""Count what a block of Python does, with the CPU's counters or the kernel's.

    with perf_counter.count("instructions:u") as c:
        sorted(data)
    print(c["instructions:u"])
"""

from __future__ import annotations

import collections
import ctypes
import errno
import os
from typing import Iterator, Literal, Mapping

from . import _library

__all__ = ["Error", "backend", "count", "mark"]
__version__: str = _library.version().decode()

# Enough for the interpreter to have specialised the code that it then runs.
_EMPTY_BLOCKS = 24

# "as c" would otherwise free the previous c within the next block, and have it counted.
_recent: collections.deque[count] = collections.deque(maxlen=16)


class Error(OSError):
    """A refusal. str() gives the library's sentence, with the cause and a remedy."""

    def __str__(self) -> str:
        return str(self.strerror)


def _refusal(failure: _library.Failure) -> Error:
    return Error(failure.code, os.fsdecode(failure.message))


def _check(result: int) -> None:
    if result < 0:
        raise Error(-result, os.fsdecode(_library.strerror(result)))


def _encode(text: str) -> bytes:
    if "\0" in text:
        raise ValueError("embedded null character")
    return os.fsencode(text)


def backend() -> str:
    """What counts unless another is insisted on: "perf_counter" or "perf_events"."""
    failure = _library.Failure()
    chosen = _library.backend(failure)
    if chosen < 0:
        raise _refusal(failure)
    return os.fsdecode(_library.backend_name(chosen))


class count(Mapping[str, int]):
    """Counts a `with` block. Afterwards it maps each event's name to its count.

    `events` is a list as for `perf-counter stat -e`, and forms one group. The counts
    are less those of an empty block, and scaled if the group took turns. They include
    the threads that the block starts unless `threads` is false, and its child
    processes if `children` is true. `backend` insists on one.

    With `cgroup`, a path, the counts are those of that cgroup while the block runs.
    """

    backend: str  #: What did the counting.
    time_enabled: int  #: Nanoseconds for which the counted threads ran.
    time_running: int  #: The part of that for which they were counted.
    modelled: frozenset[str]  #: The events that the emulator makes up or simulates.

    def __init__(
        self,
        events: str,
        *,
        threads: bool = True,
        children: bool = False,
        cgroup: str | os.PathLike[str] | None = None,
        backend: Literal["perf_counter", "perf_events"] | None = None,
    ) -> None:
        if backend is not None and backend not in _library.ONLY:
            raise ValueError(f"backend is {backend!r}; give 'perf_counter' or 'perf_events'")
        self._events = _encode(events)
        self._cgroup = None if cgroup is None else _encode(os.fsdecode(cgroup))
        self._flags = _library.ONLY[backend] if backend else 0
        if cgroup is None:
            self._flags |= _library.THREADS if threads else 0
            self._flags |= _library.CHILDREN if children else 0
        self._group: ctypes.c_void_p | None = None
        self._learning = False
        self._before = _library.Values()
        self._after = _library.Values()
        self._begun = 0
        self._overhead: list[int] = []
        self._counts: dict[str, int] | None = None

    # The empty blocks go through these two as well, so that they cost the same.
    def __enter__(self) -> count:
        if not self._learning:
            self._open()
        self._begun = _library.group_read(self._group, self._before)
        return self

    def __exit__(self, kind: object, value: object, traceback: object) -> None:
        ended = _library.group_read(self._group, self._after)
        _library.values_subtract(self._after, self._before)
        if self._learning:
            return
        try:
            if kind is None:
                _check(self._begun or ended)
                self._take_counts()
        finally:
            self._close()
            _recent.append(self)

    def _open(self) -> None:
        if self._group:
            raise RuntimeError("this count is in use; make another for a nested block")
        failure = _library.Failure()
        self._counts = None
        if self._cgroup is None:
            group = _library.group_open_with(self._events, self._flags, failure)
        else:
            group = _library.group_open_cgroup(self._events, self._cgroup, self._flags, failure)
        self._group = ctypes.c_void_p(group)
        if not self._group:
            raise _refusal(failure)
        self.backend = os.fsdecode(_library.backend_name(_library.group_backend(self._group)))
        try:
            # What a cgroup does during an empty block is no cost of measuring.
            if self._cgroup is None:
                self._learn_overhead()
        except BaseException:
            self._close()
            raise

    def _learn_overhead(self) -> None:
        size = _library.group_size(self._group)
        blocks = []
        self._learning = True
        for _ in range(_EMPTY_BLOCKS):
            with self:
                pass
            if not self._begun and self._after.time_running >= self._after.time_enabled:
                blocks.append(self._after.count[:size])
        self._learning = False
        self._overhead = [min((block[i] for block in blocks), default=0) for i in range(size)]

    def _close(self) -> None:
        _library.group_close(self._group)
        self._group = None
        self._learning = False

    def _take_counts(self) -> None:
        whole = _library.group_check(self._group)
        if whole != -errno.EOPNOTSUPP:
            _check(whole)
        values = self._after
        for i, overhead in enumerate(self._overhead):
            values.count[i] -= min(values.count[i], overhead)
        _check(_library.values_scale(values))

        events = [_library.group_event(self._group, i).contents for i in range(values.nr)]
        # A name stays as it was written, though the event was narrowed to ":u".
        names = [
            os.fsdecode(event.name[:-2] if event.flags & _library.NARROWED else event.name)
            for event in events
        ]
        self.time_enabled = values.time_enabled
        self.time_running = values.time_running
        self.modelled = frozenset(
            name for name, event in zip(names, events) if event.flags & _library.MODELLED
        )
        self._counts = dict(zip(names, values.count))

    def _results(self) -> dict[str, int]:
        if self._counts is None:
            raise RuntimeError("the counts are ready once the block has ended without an exception")
        return self._counts

    def __getitem__(self, event: str) -> int:
        return self._results()[event]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results())

    def __len__(self) -> int:
        return len(self._results())

    def __repr__(self) -> str:
        return f"count({os.fsdecode(self._events)!r}, {self._counts})"


class mark:
    """Marks a `with` block as a named region, for `perf-counter stat` and `gate`."""

    def __init__(self, name: str) -> None:
        self._name = _encode(name)

    def __enter__(self) -> None:
        _library.mark_begin(self._name)

    def __exit__(self, kind: object, value: object, traceback: object) -> None:
        _library.mark_end(self._name)
