"""Whole derivations: how one is written down, checked and reported, and the bundled ones."""
