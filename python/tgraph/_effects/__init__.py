"""Laplace's method for the effects of a PyMC model."""
