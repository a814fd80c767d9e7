"""The statistics with which LeRobot normalises a feature, in memory that does not grow with the dataset."""

from __future__ import annotations

import numpy as np

QUANTILES = (1, 10, 50, 90, 99)
SAMPLE = 4096


class Statistics:
    """The quantiles are those of a uniform sample of :data:`SAMPLE` rows. The rest are exact."""

    def __init__(self, width: int) -> None:
        self._count, self._mean, self._spread = 0, np.zeros(width), np.zeros(width)
        self._low, self._high = np.full(width, np.inf), np.full(width, -np.inf)
        self._sample, self._lots = np.empty((0, width), np.float32), np.empty(0)
        self._random = np.random.default_rng(0)

    def add(self, rows: np.ndarray) -> None:
        """Count rows of shape (n, width)."""
        count, gap = self._count + len(rows), rows.mean(axis=0, dtype=np.float64) - self._mean
        self._spread += len(rows) * (rows.var(axis=0, dtype=np.float64) + gap**2 * self._count / count)
        self._mean += gap * len(rows) / count
        self._low, self._high = np.minimum(self._low, rows.min(axis=0)), np.maximum(self._high, rows.max(axis=0))
        self._count, lots = count, self._random.random(len(rows))
        lucky = lots < (self._lots.max() if len(self._lots) == SAMPLE else 1)
        lots = np.concatenate([self._lots, lots[lucky]])
        kept = lots.argsort()[:SAMPLE]
        self._sample, self._lots = np.concatenate([self._sample, rows[lucky]])[kept], lots[kept]

    def values(self) -> dict[str, np.ndarray]:
        """By LeRobot's names, each of shape (width,)."""
        quantiles = zip(QUANTILES, np.percentile(self._sample, QUANTILES, axis=0), strict=True)
        exact = {"min": self._low, "max": self._high, "mean": self._mean, "std": np.sqrt(self._spread / self._count)}
        return exact | {f"q{percent:02d}": values for percent, values in quantiles}
