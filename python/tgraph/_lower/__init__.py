"""Which builder calls stand for each PyTensor Op."""
