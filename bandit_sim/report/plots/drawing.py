"""Which plots a study gets, and drawing them as files."""

from collections.abc import Sequence

from bandit_sim.execution.forks import forked_map
from bandit_sim.inputs.figures import PLOTS
from bandit_sim.report.plots.figures import lay_out, sheets
from bandit_sim.report.plots.style import house_style, render
from bandit_sim.report.plots.view import View

_OF_REGRET = "regret", "regret_log", "regret_per_step", "final_regret", "worst_run", "best_arm"


def chosen_plots(view: View) -> Sequence[str]:
    """Unless the config names them, leave out those that are all zeros, or repeat another."""
    if view.settings.plots is not None:
        return view.settings.plots
    series = view.study.series
    measures, idle = {one.objective.name for one in series}, set()
    if measures == {"wrong_choice_rate"}:
        idle.add("budget")  # which `sweep` shows
    if measures in ({"false_winner_rate"}, {"sample_size"}):
        idle.add("sweep")  # which `sweep_errors` or `sweep_stop_step` shows
    if not any(one.has_regret for one in series):
        idle |= {
            *_OF_REGRET,
            *(("sweep", "comparisons") if all(one.objective.is_usual for one in series) else ()),
        }
    return [name for name in PLOTS if name not in idle]


def draw_plots(
    view: View, formats: list[str], processes: int, names: Sequence[str]
) -> dict[str, dict[str, bytes]]:
    """Give each plot's bytes, by name and then by format."""

    def draw(name: str) -> dict[str, bytes]:
        figure = lay_out(wanted[name], view.settings)
        return {kind: render(figure, kind) for kind in formats}

    with house_style(view.settings.font_size, view.settings.width):
        wanted = sheets(view, names)
        return dict(zip(wanted, forked_map(draw, list(wanted), processes), strict=True))
