"""`render_fps` before the first reset, when the course and so the display have yet to be drawn."""

from typing import Any, Self

import numpy as np
import wrapt


class FrameRate(wrapt.ObjectProxy):  # type: ignore[type-arg]
    """A number that follows the display of the latest frame rendered.

    Wrappers such as `RecordVideo` take `render_fps` once, as they are made, and use it when an episode is over.
    """

    # Gymnasium checks that the rate's type is one of numpy's numbers.
    dtype = np.dtype(float)

    def set(self, rate: float) -> None:
        self.__wrapped__ = rate

    def __deepcopy__(self, _: Any) -> Self:
        """Wrappers copy the metadata, and theirs should go on following."""
        return self

    def __reduce_ex__(self, _: Any) -> tuple[Any, ...]:
        return FrameRate, (self.__wrapped__,)
