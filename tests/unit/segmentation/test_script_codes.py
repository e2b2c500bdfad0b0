import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownhand.segmentation.script_codes import SYMBOLS, cluster, script_code, similarity

TURN = np.linspace(0, 2 * np.pi, 40)
ARCH = np.column_stack([TURN / 6, -np.sin(TURN / 2)])
LOOP = np.column_stack([TURN / 6 + 0.6 * np.sin(TURN), np.cos(TURN) / 2])
codes = st.lists(st.integers(0, len(SYMBOLS) - 1), min_size=1, max_size=20).map(np.array)


def spelled(path):
    return " ".join(SYMBOLS[symbol] for symbol in script_code(path))


def test_an_arch_goes_up_to_a_top_and_down():
    assert spelled(ARCH) == "↗ Y+ ↘"
    assert spelled(ARCH * [1, -1]) == "↘ Y- ↗"


def test_a_loop_crosses_itself_on_the_way_in_and_out():
    assert [key for key in spelled(LOOP).split() if key in SYMBOLS[:5]] == ["⊗", "X+", "Y+", "X-", "⊗"]


@given(codes, codes)
def test_similarity_is_symmetric_and_greatest_for_equal_codes(one, other):
    table = similarity([one, other], [one, other])
    assert np.diag(table) == pytest.approx(1)
    assert table[0, 1] == pytest.approx(table[1, 0])
    assert 0 <= table[0, 1] <= 1 + 1e-9


def test_looped_and_plain_letters_fall_into_different_allographs():
    rng = np.random.default_rng(0)
    paths = [shape @ (np.eye(2) + rng.normal(0, 0.08, (2, 2))) for shape in (ARCH, LOOP) for _ in range(20)]
    groups = cluster([script_code(path) for path in paths], 2, rng)
    assert groups.tolist() == [groups[0]] * 20 + [1 - groups[0]] * 20
