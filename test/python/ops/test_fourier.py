"""Fourier transforms, against NumPy's."""

import numpy as np
import pytensor.tensor as pt
import pytest
from pytensor.tensor import fft, fourier

# Every small length, then powers of two, products of small primes, primes, and twice a prime.
LENGTHS = [*range(1, 80), 256, 1000, 1155, 4096, 10007, 20014]
random = np.random.default_rng(0)


def assert_close(actual, expected, tolerance=1e-14):
    assert actual.shape == expected.shape
    assert np.abs(actual - expected).max(initial=0) <= tolerance * np.abs(expected).max(initial=0)


def as_pairs(z):
    return np.stack([z.real, z.imag], -1)


@pytest.mark.parametrize("given", [1, 0.6, 1.7], ids=["whole", "padded", "cut"])
def test_every_kind_of_length(native, given):
    def transforms(x, pairs, z, n):
        return [
            fft.rfft_op(x, pt.stack([n])),
            fft.irfft_op(pairs, pt.stack([n])),
            fourier.fft(z, n, 1),
        ]

    function = native(transforms, np.ones((1, 1)), np.ones((1, 1, 2)), [[1j]], 1)
    for n in LENGTHS:
        x, y = random.normal(size=(2, 3, max(int(given * n), 1)))
        z = x + 1j * y
        half = z[:, : z.shape[1] // 2 + 1]
        forward, inverse, whole = function(x, as_pairs(half), z, n)
        assert_close(forward, as_pairs(np.fft.rfft(x, n)))
        assert_close(inverse, n * np.fft.irfft(half, n))
        assert_close(whole, np.fft.fft(z, n))


@pytest.mark.filterwarnings("ignore:`axes` should not be `None`")
@pytest.mark.parametrize("shape", [(2, 8), (2, 7), (1, 4, 6), (2, 3, 5, 4), (0, 4)])
@pytest.mark.parametrize("norm", [None, "ortho"])
def test_several_axes_and_gradients(compare, shape, norm):
    def filtered(x):
        spectrum = fft.rfft(x, norm)
        back = fft.irfft(pt.sin(spectrum), norm, is_odd=shape[-1] % 2 == 1)
        return spectrum, back, pt.grad((back**2).sum(), x)

    compare(filtered, random.normal(size=shape))


def test_float32_and_integers(native):
    x = random.normal(size=(2, 300)).astype("float32")
    spectrum = native(fft.rfft, x)(x)
    assert spectrum.dtype == "float32"
    assert_close(spectrum, as_pairs(np.fft.rfft(x.astype(float))), 1e-7)
    counts = np.arange(12).reshape(4, 3)
    assert_close(native(lambda a: fourier.fft(a, 6, 0), counts)(counts), np.fft.fft(counts, 6, 0))


@pytest.mark.parametrize("transform", [fft.rfft, lambda x: fourier.fft(x, None, 1)])
def test_no_points(native, transform):
    with pytest.raises(ValueError, match="at least one point"):
        native(transform, [[1.0]])(np.ones((2, 0)))
