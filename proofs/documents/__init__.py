"""Claim files and the documents that authors already have, checked step by step."""
