"""A density and an observation scheme, and the likelihood theory that follows from them."""
