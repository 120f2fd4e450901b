"""The stored tree, as plain data, and the ways to build one."""
