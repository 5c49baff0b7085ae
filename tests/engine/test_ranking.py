"""The heap behind lists and rounds of elimination."""

from hypothesis import given
from hypothesis import strategies as st

from bandit_sim.engine.ranking import Ranking

entries = st.lists(st.tuples(st.integers(0, 4), st.floats(0, 1)), min_size=1, unique=True)


@given(st.lists(st.tuples(entries, st.integers(1, 12)), max_size=3))
def test_it_keeps_the_best_in_order_each_time_that_it_is_used(rankings):
    ranking = Ranking.create(1000, 12)
    for offered, places in rankings:
        ranking.clear(places := min(places, len(offered)))
        for arm, (score, lot) in enumerate(offered):
            ranking.insert(arm, score, lot)
        best = sorted(range(len(offered)), key=offered.__getitem__, reverse=True)[:places]
        assert {*filter(ranking.holds, range(1000))} == {*best}
        assert ranking.lowest_score() == offered[best[-1]][0]
        assert ranking.sort() == best[0]
        assert ranking.arms[:places].tolist() == best
