"""Turns what `infer` and `evaluate` compute into tables and text."""
