"""The formula generator at poles, kinks and ties, and the judge that it relies on."""

import pytest
from formulas import contract
from formulas.compare import SYMBOLIC
from formulas.contract import SingularCase
from pytensor.gradient import grad_scale


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_derivatives_are_right_or_loud(first):
    failures, right = [], 0
    for case in map(SingularCase, range(first, first + 100)):
        failures += [case.describe(own) for own in case.check() if own.kind in contract.FAILURES]
        right += case.tally[contract.RIGHT]
    assert not failures, "\n".join(failures)
    assert right > 1000


def test_kinks_after_signs_sums_and_edges():
    seeds = 573, 4123, 8427, 9165, 10192, 10481, 11028, 11917, 12578, 13048, 15185, 16132, 17758
    for case in map(SingularCase, (*seeds, 1629, 7033, 7879, 16617, 18207)):
        wrong = [own for own in case.check(asks_peer=False) if own.kind == contract.WRONG]
        assert not wrong, case.describe(wrong[0])


def judge(formula, at, scale=1):
    """The kinds of result for a formula of one number, whose slope tgraph is told to scale."""

    def compose(_seed, s, make_input):
        x = make_input("x", ([at], [at]), (), "float64", "varied")
        return "own", formula(s, grad_scale(x, scale) if s is SYMBOLIC and scale != 1 else x)

    case = SingularCase(0, compose)
    case.check()
    return set(case.tally)


def test_an_error_in_the_twelfth_digit_is_caught():
    assert judge(lambda s, x: s.exp(s.sin(x)), 0.75) == {contract.RIGHT}
    assert contract.WRONG in judge(lambda s, x: s.exp(s.sin(x)), 0.75, 1 + 2e-12)


def test_a_pole_nearby_excuses_no_error():
    assert contract.WRONG in judge(lambda s, x: s.sqrt(s.exp(x) - 1) ** 2, 0, 1 + 1e-11)


def test_digits_that_the_formula_cancels_are_not_demanded():
    assert judge(lambda s, x: s.sin(s.exp(x)), 12.25, 1 + 1e-11) == {contract.RIGHT}


def test_a_kink_has_no_derivative_to_demand():
    assert contract.WRONG not in judge(lambda _, x: abs(x) + x / 2, 0, 5)
    assert contract.NO_DERIVATIVE in judge(lambda _, x: abs(x) + x / 2, 0, 5)
