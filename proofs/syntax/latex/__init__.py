"""LaTeX mathematics, read into terms. What is ambiguous or unknown is refused, never guessed."""
