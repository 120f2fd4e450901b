"""The tables of counts in a CatBoost model, turned into the numbers that its splits test."""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from treeviz.model.statistics import KeyPart, Statistic
from treeviz.util.columns import Array

_EMPTY = 2**64 - 1  # the key of a free place in CatBoost's hash table
_FREQUENCIES = ("Counter", "FeatureFreq")
_MEANS = ("BinarizedTargetMeanValue", "FloatTargetMeanValue")

_Record = Mapping[str, Any]


class Statistics:
    def __init__(
        self, document: _Record, numeric: Mapping[int, _Record], categorical: Mapping[int, _Record]
    ) -> None:
        self.records, self.tables = (
            document["features_info"].get("ctrs", ()),
            document.get("ctr_data", {}),
        )
        self.numeric, self.categorical = numeric, categorical
        # Splits are numbered through the borders, then the one-hot values, then the statistics.
        before = sum(len(f.get("borders") or ()) for f in numeric.values())
        before += sum(len(f.get("values", ())) for f in categorical.values())
        self.starts = np.cumsum([before, *(len(record["borders"]) for record in self.records)])
        self.n_alike = Counter(record["identifier"] for record in self.records)
        self.statistic = cache(self._statistic)

    def number_of(self, split_index: int) -> int | None:
        """None for a split on a text or an embedding, which come after them all."""
        number = int(np.searchsorted(self.starts, split_index, "right")) - 1
        return number if 0 <= number < len(self.records) else None

    def _statistic(self, number: int) -> Statistic:
        record = self.records[number]
        table, parts = self.tables[record["identifier"]], tuple(map(self._part, record["elements"]))
        cells, stride = table["hash_map"], table["hash_stride"]
        keys = np.array(list(map(int, cells[::stride])), np.uint64)
        order = np.argsort(keys)[: np.count_nonzero(keys != _EMPTY)]
        counts = np.array([cells[at::stride] for at in range(1, stride)], float).T[order]
        hits, totals = (
            np.append(own, 0).astype(np.float32) for own in _tallies(record, table, counts)
        )
        prior, prior_total, shift, scale = np.array(
            [record[key] for key in ("prior_numerator", "prior_denomerator", "shift", "scale")],
            np.float32,
        )
        values = ((hits + prior) / (totals + prior_total) + shift) * scale
        kind = "frequency" if record["ctr_type"] in _FREQUENCIES else "target statistic"
        variant = [f"{part.border:.4g}" for part in parts if part.border is not None]
        variant = [f"cut at {' and '.join(variant)}"] * bool(variant)
        variant += [f"level {record['target_border_idx']}"] * (counts.shape[1] > 2)
        variant += [f"prior {prior / prior_total:g}"] * (self.n_alike[record["identifier"]] > 1)
        return Statistic(
            kind, ", ".join(variant), parts, tuple(keys[order].tolist()), tuple(values.tolist())
        )

    def _part(self, element: _Record) -> KeyPart:
        if "float_feature_index" in element:
            details = self.numeric[element["float_feature_index"]]
            is_high = details["nan_value_treatment"] == "AsTrue"
            return KeyPart(details["flat_feature_index"], element["border"], is_high)
        column = self.categorical[element["cat_feature_index"]]["flat_feature_index"]
        return KeyPart(column, category=element["value"] % 2**32 if "value" in element else None)


def _tallies(record: _Record, table: _Record, counts: Array) -> tuple[Array, Array]:
    """For each key, the two sides of its ratio."""
    kind, level = record["ctr_type"], record["target_border_idx"]
    if kind in _FREQUENCIES:
        return counts[:, 0], np.full(len(counts), table["counter_denominator"])
    if kind in _MEANS:
        return counts[:, 0], counts[:, 1]
    hits = counts[:, level] if kind == "Buckets" else counts[:, level + 1 :].sum(axis=1)
    return hits, counts.sum(axis=1)
