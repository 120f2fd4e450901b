"""The functions and classes that `import treeviz` gives."""
