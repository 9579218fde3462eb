"""A certificate in words. The text is made from the kernel's own run over it, so it says only what was checked."""
