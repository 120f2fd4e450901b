"""File syntaxes, parsed to plain data. Nothing in a file is evaluated."""
