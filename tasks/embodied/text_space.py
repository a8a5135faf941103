"""A text space that works in an asynchronous vector environment.

Gymnasium reads shared memory once, and expects a view that later writes show through. For text it
gets plain strings, which never change.
"""

from collections.abc import Sequence
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector.utils import read_from_shared_memory


class SharedText(Text):
    pass


@read_from_shared_memory.register(SharedText)
class _TextView(Sequence[str]):
    def __init__(self, space: SharedText, shared_memory: Any, n: int = 1) -> None:
        self._given, self._count = (space, shared_memory), n

    def _read(self) -> tuple[str, ...]:
        return tuple(read_from_shared_memory.dispatch(Text)(*self._given, n=self._count))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, at: Any) -> Any:
        return self._read()[at]

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return self._read()
