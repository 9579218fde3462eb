"""The trusted checker. It imports only the standard library and python-flint, and never searches."""
