"""Steps and verdicts: what a claim, a claim file, a document and a paper all become."""
