"""Differential equations and integrals, as PyTensor Ops."""
