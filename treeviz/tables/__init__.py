"""Tables of rows: arrays, frames and lists, and CSV files as people save them."""
