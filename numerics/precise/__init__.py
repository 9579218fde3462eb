"""Expression trees to any number of correct digits, on mpmath. Nothing here is shared with the kernel."""
