"""Helpers for import time."""
