"""Untrusted: finds certificates and counterexamples for the kernel to judge."""
