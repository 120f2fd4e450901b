"""The signs in treeviz's own words, for streams with and without Unicode."""

from typing import NamedTuple

from treeviz.model.branches import Comparison


class Signs(NamedTuple):
    at_most: str
    at_least: str
    about: str
    ellipsis: str

    def of(self, comparison: Comparison) -> str:
        return {
            Comparison.AT_MOST: self.at_most,
            Comparison.ABOVE: ">",
            Comparison.BELOW: "<",
            Comparison.AT_LEAST: self.at_least,
        }.get(comparison, "")

    def under(self, included: bool) -> str:
        return self.at_most if included else "<"

    def over(self, included: bool) -> str:
        return self.at_least if included else ">"

    def respelled(self, sentence: str) -> str:
        """A sentence that a file holds, with these signs in place of the Unicode ones."""
        return sentence.translate(dict(zip(map(ord, UNICODE_SIGNS), self)))


UNICODE_SIGNS = Signs("≤", "≥", "≈", "…")
ASCII_SIGNS = Signs("<=", ">=", "~", "...")
