"""Mathematics and proofs as text, LaTeX and HTML."""
