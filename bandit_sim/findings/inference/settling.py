"""`until: settled`: adding runs until the verdict is clear.

The betting bound holds however often one looks, so the error rate is that of a single verdict.
Looks fall on the boundaries of blocks, so the result does not depend on the workers.
"""

from collections.abc import Sequence

from bandit_sim.findings.inference.comparisons import Comparison, error_each, ranked
from bandit_sim.findings.inference.series import Series
from bandit_sim.studies.config.plan import StudyPlan
from bandit_sim.studies.execution.evaluator import Evaluator, Request
from bandit_sim.studies.storage.manifest import Manifest

_FIRST_LOOK, _GROWTH = 20, 1.4


def settle(plan: StudyPlan, manifest: Manifest, evaluator: Evaluator) -> Manifest:
    """Give the manifest, cut to the runs that were needed or that the folder already held."""
    entries, scenarios = list(manifest.entries), list(manifest.scenarios)

    def evaluate(places: Sequence[int], runs: int) -> dict[int, Series]:
        blocks = evaluator.evaluate(Request(plan.jobs[place].job, range(runs)) for place in places)
        for place in places:
            kept = [end for end in manifest.entries[place].boundaries if end < runs]
            entries[place] = entries[place].model_copy(update={"boundaries": [*kept, runs]})
        return {
            place: Series(entries[place], scenarios[entries[place].scenario], block)
            for place, block in zip(places, blocks, strict=True)
        }

    def look(places: list[int], group: dict[int, Series], looks: list[int]) -> int:
        """Add to the group's runs, and give the look at which it was settled, or else the last."""
        open_places = _undecided(group, error_each(manifest)) if group else places
        for runs in looks:
            while behind := [at for at in open_places if at not in group or group[at].runs < runs]:
                group |= evaluate(behind, runs)
                open_places = _undecided(group, error_each(manifest))
            keys = [entries[place].key for place in open_places if not entries[place].is_reference]
            if sum(not entries[place].is_reference for place in places) > 1 and len({*keys}) == 1:
                break
        return runs

    for number, scenario in enumerate(manifest.scenarios):
        places = [place for place, entry in enumerate(entries) if entry.scenario == number]
        group, looks = dict[int, Series](), _looks(entries[places[0]].boundaries)
        runs = look(places, group, looks)
        held = {place: manifest.extends.get(entries[place].key, 0) for place in places}
        if short := [place for place in places if group[place].runs < held[place]]:
            for place in short:
                group |= evaluate([place], held[place])
            runs = max(series.runs for series in group.values())
            runs = look(places, group, [runs, *(later for later in looks if later > runs)])
        scenarios[number] = scenario.model_copy(update={"runs": runs})
    return manifest.model_copy(update={"entries": entries, "scenarios": scenarios})


def _looks(boundaries: Sequence[int]) -> list[int]:
    looks: list[int] = []
    for runs in boundaries[:-1]:
        if runs >= (_GROWTH * looks[-1] if looks else _FIRST_LOOK):
            looks.append(runs)
    return [*looks, boundaries[-1]]


def _undecided(group: dict[int, Series], error: float) -> list[int]:
    """The leader, and whoever it has not beaten. One that lost to an earlier leader may return.
    A reference goes on as long as they do."""
    rivals = [one for one in group.values() if not one.entry.is_reference] or [*group.values()]
    leader = ranked(rivals)[0]
    return [
        at
        for at, series in group.items()
        if series.entry.is_reference or not Comparison(series, leader, error).is_settled
    ]
