"""The portable JSON form of a tree. docs/portable-format.md describes it."""
