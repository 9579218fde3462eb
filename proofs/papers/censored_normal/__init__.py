"""The normal mean under right censoring: two estimators, their variances, and the EM algorithm."""
