"""Seeded random graphs, compared with PyTensor's Python linker.

PYTHONPATH=test/python .venv/bin/python -m random_graphs --count 20000
"""
