"""Fitted models and their saved files, read without importing their libraries."""
