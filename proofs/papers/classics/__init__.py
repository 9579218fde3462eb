"""Classic results of maximum likelihood, each derived from its density, and some misprints refuted."""
