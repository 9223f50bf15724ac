"""Seeded formulas that the rewrites look for, in random spellings, at ordinary and extreme inputs.

Wherever PyTensor's default rewrites on its Python Ops agree with mpmath, in a value or in a first
or second derivative, tgraph must too. From `test/python`, `python -m formulas --count 1000` checks
that many formulas, each at five inputs.
"""
