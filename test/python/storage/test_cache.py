"""The on-disk cache."""

import contextlib
import os
import resource
import stat
from types import SimpleNamespace

import numpy as np
import processors
import pytensor.tensor as pt
import pytest

import tgraph

x = pt.dvector("x")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TGRAPH_CACHE_MB", "16")
    # PyTensor does not let its own setting change.
    monkeypatch.setattr(
        "tgraph._cache.pytensor", SimpleNamespace(config=SimpleNamespace(base_compiledir=tmp_path))
    )
    return tmp_path / "tgraph"


def entries(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def outcome(scale=2.0, **options):
    fn = tgraph.function([x], x * np.float64(scale), tgraph.mode(**options))
    assert fn(np.array([3.0])) == 3 * scale
    return tgraph.explain(fn).cache


def test_hits_across_processes(python, tmp_path, monkeypatch):
    monkeypatch.delenv("TGRAPH_CACHE_MB")
    monkeypatch.setenv("PYTENSOR_FLAGS", f"base_compiledir={tmp_path}")
    script = """
        import pytensor, pytensor.tensor as pt
        x = pt.dscalar()
        fn = pytensor.function([x], pt.log(1 + x), mode=MODE)
        report = tgraph.explain(fn)
        print(fn(1e-20), any("log-of-one-plus" in p.rewrites for p in report.phases), report.cache)
    """
    assert "1e-20 True miss" in python(script, script)
    assert python(script) == ["1e-20 True hit"]
    assert len(entries(tmp_path / "tgraph")) == 1


def test_the_key_has_the_graph_the_phases_and_the_processor(folder):
    variants = [
        {},
        {"scale": np.nextafter(2, 3)},
        {"exclude": ["tile"]},
        {"cpu": processors.OLDEST},
    ]
    assert [outcome(**variant) for variant in variants] == ["miss"] * 4
    assert [outcome(**variant) for variant in variants] == ["hit"] * 4


def test_graphs_that_differ_only_a_little_have_their_own_code(folder):
    m, value = pt.dmatrix(), np.array([[1.0, -2.0], [4.0, 0.5]])
    graphs = [
        *(lambda a, k=k: a.sum(axis=k) for k in (0, 1)),
        *(lambda a, s=s: a[s] for s in np.s_[1:, :1, ::1, ::-1]),
        *(lambda a, c=c: a + c for c in np.array([[1.0, 2.0], [1.0, 3.0]])),
        lambda a: a - a.T,
        lambda a: a.T - a,
    ]
    for expected_outcome in "miss", "hit":
        for graph in graphs:
            fn = tgraph.function([m], graph(m))
            assert tgraph.explain(fn).cache == expected_outcome
            np.testing.assert_array_equal(fn(value), graph(value))


def test_new_large_data_hits(folder):
    def fit(seed, groups, lowest=0):
        rng = np.random.default_rng(seed)
        y, counts = rng.normal(size=9000), rng.poisson(20 + seed, 9000)
        group = rng.integers(lowest, groups, 9000)
        fn = tgraph.function([x], ((x[group] - y) * pt.log1p(counts)).sum())
        effects = rng.normal(size=groups)
        np.testing.assert_allclose(fn(effects), (effects[group] - y) @ np.log1p(counts))
        with pytest.raises(IndexError):
            fn(effects[:-1])
        return tgraph.explain(fn).cache

    assert [fit(0, 5), fit(1, 5)] == ["miss", "hit"]
    # The code knows the largest index, and that none is negative.
    assert [fit(2, 6), fit(3, 6, lowest=-2), fit(4, 7)] == ["miss", "miss", "hit"]


def test_a_hit_names_the_lines_of_this_program(folder):
    first = tgraph.function([x], x[5])
    second = tgraph.function([x], x[5])
    assert tgraph.explain(second).cache == "hit"
    for fn, name in (first, "first"), (second, "second"):
        with pytest.raises(IndexError, match=f"{name} = tgraph.function"):
            fn(np.zeros(2))


@pytest.mark.parametrize(
    "damage",
    [
        lambda good, other: b"",
        lambda good, other: good[: len(good) // 2],
        lambda good, other: good[:400] + bytes([good[400] ^ 1]) + good[401:],
        lambda good, other: bytes(len(good)),
        lambda good, other: other,
    ],
)
def test_a_damaged_entry_is_compiled_again(folder, damage):
    outcome(5.0)
    [other] = entries(folder)
    outcome()
    [entry] = set(entries(folder)) - {other}
    entry.write_bytes(damage(entry.read_bytes(), other.read_bytes()))
    assert [outcome(), outcome()] == ["miss", "hit"]


def test_only_its_owner_may_write(folder):
    with contextlib.ExitStack() as stack:
        stack.callback(os.umask, os.umask(0))
        outcome()
    [entry] = entries(folder)
    for path in folder, entry.parent, entry:
        permissions = stat.S_IMODE(path.stat().st_mode)
        assert permissions & 0o077 == 0
        path.chmod(permissions | stat.S_IWOTH)
        assert outcome() == "miss"
        path.chmod(permissions)
        assert outcome() == "hit"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_folder_is_left_alone(folder):
    outcome()
    os.chown(folder, 12345, 12345)
    assert [outcome(), outcome(7.0), len(entries(folder))] == ["miss", "miss", 1]


def test_a_write_that_runs_out_of_room_leaves_nothing(folder):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        outcomes = [outcome(), outcome()]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (outcomes, entries(folder)) == (["miss", "miss"], [])


def test_a_folder_that_cannot_be_made_only_costs_time(folder):
    folder.write_text("mine")
    assert [outcome(), outcome(), folder.read_text()] == ["miss", "miss", "mine"]


def test_its_size_is_bounded(folder, monkeypatch):
    monkeypatch.setenv("TGRAPH_CACHE_MB", "1")
    outcome()
    stranger = entries(folder)[0].with_name("notes.txt")
    stranger.touch()
    for seed in range(60):
        fn = tgraph.function([x], x + np.random.default_rng(seed).normal(size=3000))
    assert tgraph.explain(fn).cache == "miss"
    assert stranger.exists()
    assert 2**18 < sum(path.stat().st_size for path in entries(folder)) <= 2**20


def test_it_can_be_turned_off(folder, monkeypatch):
    monkeypatch.setenv("TGRAPH_CACHE_MB", "0")
    assert [outcome(), outcome(), folder.exists()] == ["off", "off", False]
    monkeypatch.setenv("TGRAPH_CACHE_MB", "1G")
    with pytest.raises(ValueError, match="TGRAPH_CACHE_MB must be a whole number"):
        outcome()


@pytest.mark.filterwarnings("error")
def test_a_hit_explains_limits_at_the_lines_of_its_own_program(folder):
    def explain(path):
        names = {"y": x, "pt": pt}
        exec(compile("for _ in range(300):\n    y = pt.sin(y)", path, "exec"), names)
        return tgraph.explain(tgraph.function([x], names["y"]))

    for path, cache in ("first.py", "miss"), ("moved.py", "hit"):
        report = explain(path)
        limit = f"{path}:2: a loop of more than 256 ops was cut into several"
        assert report.cache == cache
        assert [found for phase in report.phases for found in phase.limits] == [limit]
        assert f"Limit in fusion: {limit}" in repr(report)
