"""Seeded formulas in random spellings, with mpmath as the judge of their values and derivatives.

`compare` takes the formulas that the rewrites look for to extreme inputs. Wherever PyTensor's
default rewrites on its Python Ops agree with mpmath there, tgraph must too. `contract` takes
formulas to their poles, kinks and ties, where tgraph's own derivatives must be right or not finite.

From `test/python`, `python -m formulas` runs the first, and with `--singular`, the second.
"""
