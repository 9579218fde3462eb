"""Fit models to data and simulate from them: what users give is checked here, and computed in `numerics`."""
