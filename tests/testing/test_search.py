"""The search, on functions whose faults are known."""

import re

import numpy as np
import pytest

import ascsim

FLOATS = {"x": np.float32}


def report(function, reference=lambda x: x * 2, seconds=20, **options):
    with pytest.raises(AssertionError) as raised:
        ascsim.assert_matches(function, reference, **{"types": FLOATS, "seconds": seconds, **options})
    return str(raised.value)


@pytest.mark.parametrize(
    ("is_broken", "smallest"),
    [
        (lambda x: x.size > 8 and x.size % 8, "[9]"),
        (lambda x: x.size > 4096, "[4097]"),
        (lambda x: x.ndim > 4 and x.size, "[1, 1, 1, 1, 1]"),
    ],
)
def test_the_smallest_shape_is_found(is_broken, smallest):
    text = report(lambda x: x * 2 + bool(is_broken(x)))
    assert f"(x=float32{smallest})" in text and "1 failure in" in text


def test_arrays_with_several_tiles_for_each_core_are_tried():
    def function(x):
        if x.size > 2_000_000:
            raise MemoryError
        return x

    with pytest.raises(MemoryError):
        ascsim.assert_matches(function, lambda x: x, types=FLOATS, seconds=60)


def test_a_long_last_axis_is_tried_with_others_that_are_not_empty():
    with pytest.raises(AssertionError, match=r"\[1, 1, 6553\d\]"):
        ascsim.assert_matches(
            lambda x: x + (x.shape[-1] > 65535),
            lambda x: x,
            types={"x": np.float32},
            shapes={"x": "batch channels length"},
            seconds=20,
        )


def test_an_empty_input_is_tried():
    text = report(lambda x: x * 2 if x.size else np.zeros(1, np.float32))
    assert "the output has the shape (1,), and (0,) is expected" in text


def test_each_type_and_choice_is_tried():
    text = report(
        lambda x, mode: x * (3 if x.dtype == np.int8 and mode == "b" else 1),
        lambda x, mode: x,
        types={"x": [np.float16, np.int8]},
        values={"mode": ["a", "b"]},
    )
    assert "(x=int8[1], mode='b')" in text


def test_the_end_of_a_range_is_tried():
    assert "with extreme values" in report(lambda x: np.where(x == 7.25, 0, x * 2), values={"x": (-1, 7.25)})


def test_cases_keep_to_their_description_and_repeat_by_seed():
    def seen(seed):
        calls = []

        def function(x, w):
            assert 2 <= x.shape[-1] <= 9 and w.shape == (4 * x.shape[-1], 3) and ((x >= 1) & (x <= 2)).all()
            calls.append((x.shape, x.tobytes()))
            return x

        described = {"shapes": {"x": "... n", "w": "4*n 3"}, "sizes": {"n": (2, 9)}, "values": {"x": (1, 2)}}
        types = {"x": np.float16, "w": np.int32}
        ascsim.assert_matches(function, lambda x, w: x, types=types, seconds=0.5, seed=seed, **described)
        return calls

    first, again, other = seen(1), seen(1), seen(2)
    count = min(len(first), len(again), len(other))
    assert first[:count] == again[:count] and (count <= 5 or first[:count] != other[:count])


def test_a_reference_that_always_raises_gives_no_pass():
    text = report(lambda x: x, lambda x: x.missing, seconds=0.1)
    assert "no verdict" in text and re.search(r"AttributeError at \S*test_search.py:\d+", text)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"types": None}, "`types` must give each array a type"),
        ({"shapes": {"y": "n"}}, "`shapes` names 'y', which is no input; there is x"),
        ({"shapes": {"x": "n+1"}}, "has n+1"),
        ({"shapes": {"x": "n"}, "sizes": {"n": (5, 1)}}, "must be a range"),
        ({"shapes": {"x": "n"}, "sizes": {"n": (1 << 31, 1 << 32)}}, "the limit is 4,194,304"),
        ({"values": [1]}, "`values` must be a dict"),
        ({"tolerance": 0.1}, "a pair (rtol, atol)"),
    ],
)
def test_a_bad_description_is_named(options, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        ascsim.assert_matches(lambda x: x, lambda x: x, **{"types": FLOATS, **options})


def test_values_may_follow_from_sizes_and_other_arguments():
    seen = set()

    def pick(x, rows, first):
        seen.add((rows.max(initial=0) == len(x) - 1, first == x[0]))
        return x[rows]

    values = {"rows": lambda n: (0, n - 1), "first": lambda x: x[0].item()}
    options = {"types": {"x": np.float32, "rows": np.int32}, "shapes": {"x": "n", "rows": "m"}, "seconds": 0.3}
    ascsim.assert_matches(pick, lambda x, rows, first: x[rows], values=values, **options)
    assert seen == {(True, True), (False, True)}
    with pytest.raises(ValueError, match="names 'k', which is no size or earlier argument"):
        ascsim.assert_matches(pick, pick, values=values | {"rows": lambda k: (0, k)}, **options)
