import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kiosk.ink.paper.printed_words import _groups

members = st.integers(0, 29)


@given(st.lists(st.tuples(members, members), max_size=40))
def test_marks_share_a_row_exactly_if_a_chain_of_links_joins_them(pairs):
    pairs, linked = np.array(pairs, np.intp).reshape(-1, 2).T, np.eye(30)
    linked[*pairs] = linked[*pairs[::-1]] = 1
    groups = _groups(30, pairs)
    assert np.array_equal(groups[:, None] == groups, np.linalg.matrix_power(linked, 30) > 0)
