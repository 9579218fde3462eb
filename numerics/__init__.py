"""Numbers only: tail-safe evaluation, grids, fitting, simulation and plots. Never imports `proofs`."""
