"""Derivatives and batches as PyTensor variables, which the compiler makes when it is called."""
