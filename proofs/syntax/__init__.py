"""Other notations to terms and back: claim files, LaTeX, documents, SymPy and plain trees."""
