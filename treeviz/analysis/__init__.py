"""Facts about a tree and the rows that pass through it. There are no words here."""
