"""What the report has after its first screen, in order, with the words that explain each part."""

from typing import NamedTuple

from bandit_sim.findings.inference.series import Study
from bandit_sim.report.displays import MOST_SCENARIOS
from bandit_sim.report.formatting import Display, percent
from bandit_sim.report.wording import noun


class PlotEntry(NamedTuple):
    name: str
    description: str  # for a reader who cannot see it


class TableEntry(NamedTuple):
    name: str
    heading: str
    note: str  # with the fields that `explained` fills in
    note_on_lists: str = ""  # in its place, where a step plays several arms

    def explained(self, study: Study, shown: Display) -> "TableEntry":
        note = self.note_on_lists if study.has_lists and self.note_on_lists else self.note
        if "stuck" not in shown.header:
            note = note.partition(" Stuck:")[0]
        if study.is_exact:
            note = note.replace(" ± one standard error", "")
        first, scenarios = study.series[0], len(study.groups)
        omitted = f" These are the first {MOST_SCENARIOS} of {scenarios:,} scenarios."
        filled = note.format(
            confidence=percent(study.manifest.confidence),
            measure=noun(first, first.objective.column_name),
            omitted=omitted * (scenarios > MOST_SCENARIOS),
        )
        return self._replace(note=filled)


_BELIEFS = (
    " Bias: the final posterior mean less the true mean, over all arms. Coverage: how often an "
    "arm's final 90% credible interval holds its true mean."
)
SECTIONS: dict[str, tuple[TableEntry | PlotEntry, ...]] = {
    "Published and measured": (
        TableEntry("published", "", ""),
        PlotEntry("published", "Published values beside measured ones"),
    ),
    "How much longer": (
        PlotEntry(
            "waiting",
            "The probability of a decision by each further step, and how often each arm wins",
        ),
    ),
    "The search": (PlotEntry("landscape", "The objective over the searched ranges"),),
    "The chosen measure": (
        TableEntry(
            "measure",
            "What agents are judged by",
            "The config's `measure`, with one standard error. The verdict, the comparisons and "
            "the sweep's plot follow it.",
        ),
    ),
    "Your own measures": (
        TableEntry("own", "Means over the runs", "A run in which a measure is NaN is left out."),
    ),
    "Decisions and errors": (
        TableEntry(
            "design",
            "Operating characteristics",
            "Shares of all runs, with exact {confidence} intervals. Power: a true winner is "
            "declared. A false winner is a worse arm, any arm among equals, or one that does not "
            "beat the control as claimed. Each rate holds only for the true means beside it. The "
            "size counts a run that never stops at its last look.",
        ),
        PlotEntry("decisions", "The shares of true winners, false winners and other ends"),
        PlotEntry("sweep_errors", "False winners against the swept keys"),
        PlotEntry("sweep_stop_step", "The mean sample size against the swept keys"),
        TableEntry(
            "stopping",
            "Stopping",
            "The winner's bias is its posterior mean less its true mean, over the runs that "
            "declare one. The arm that a test keeps is pulled up to the horizon, and regret "
            "counts that too.",
        ),
        PlotEntry("stopping", "The share of runs that have stopped, by step"),
    ),
    "Across the scenarios": (
        TableEntry(
            "across",
            "Agents by scenarios",
            "The {measure} ± one standard error, with the best of each column in bold.{omitted}",
        ),
        TableEntry(
            "overall",
            "Over all scenarios",
            "The {measure}, averaged over them and in the agent's worst. The worst ratio is the "
            "largest, over the scenarios, to that scenario's best agent, or after a search to the "
            "best that it found there. Brackets hold {confidence} bootstrap intervals over the "
            "runs.",
        ),
        PlotEntry("budget", "The probability of a wrong choice against the horizon"),
        PlotEntry("difference", "Where each agent does better than the baseline, and worse"),
        PlotEntry("sweep", "The result against the swept keys"),
    ),
    "Reward and regret": (
        TableEntry(
            "summary",
            "Regret",
            "Regret is the expected reward lost by not always pulling a best arm. Worst 5%: the "
            "mean regret of those runs. Best arm: the share of all pulls that went to one. Stuck: "
            "the share of runs whose last tenth went mostly to a worse arm.",
            "Regret is the expected reward lost by not always playing a best list, which holds "
            "the best arms in any order. Worst 5%: the mean regret of those runs. Best list: the "
            "share of all steps that played one. Stuck: the share of runs whose last tenth went "
            "mostly to worse lists.",
        ),
        PlotEntry("regret", "Cumulative regret by step"),
        PlotEntry("tasks", "Regret by task"),
        PlotEntry("weights", "The weights of a shared prior, by task"),
        TableEntry(
            "replay",
            "Reward in the replay",
            "A log does not tell regret. Low and high are the ends of an approximate {confidence} "
            "interval that includes the log's own sampling noise.",
        ),
        PlotEntry("reward", "Reward per step in the replay"),
        TableEntry(
            "delays",
            "Late rewards",
            "The mean number of rewards in a run that the agent had not seen at the end, or at "
            "its stop: those still on their way, and those that missed the deadline. Where only "
            "successes are reported, it counts those.",
        ),
        TableEntry(
            "newcomers",
            "New arms",
            "A good newcomer is the best arm when it comes. It is found once it has had 15 pulls "
            "within 20 steps, and is still best. It is never found if before that it leaves, a "
            "better arm comes or the run ends. The wait counts only those that were found. Each "
            "figure is a mean over the runs that have one.",
        ),
    ),
    "Comparisons": (
        TableEntry(
            "comparisons",
            "Against the baseline",
            "The agent's result less the baseline's, paired by run on the same random numbers. "
            "The intervals are Student's, at {confidence} taken together. They assume that the "
            "runs so far include the rare bad ones; the verdict does not.",
        ),
        PlotEntry("comparisons", "Paired differences from the baseline"),
    ),
    "Bad runs": (
        TableEntry(
            "risks",
            "What the mean hides",
            "Simple regret: the gap of the arm finally recommended. Right choice: how often that "
            "is a best arm." + _BELIEFS,
            "Simple regret: the gap of the list of the arms that are finally rated highest. Right "
            "choice: how often that is a best list." + _BELIEFS,
        ),
        PlotEntry("final_regret", "The spread of final regret"),
        TableEntry(
            "worst",
            "The worst runs",
            "Each agent's run of highest regret: the arm that it pulled most, and the best arm, "
            "with the posterior mean that it ended with. `bandit-sim trace FOLDER --agent NAME "
            "--run N` plays one again, step by step.",
        ),
        PlotEntry("worst_run", "The regret of each agent's worst run"),
    ),
    "How the agents learn": (
        PlotEntry("regret_log", "Cumulative regret on a log axis"),
        PlotEntry("regret_per_step", "Regret per step"),
        PlotEntry("best_arm", "How often a best arm is chosen"),
        PlotEntry("pulls", "Pulls per arm"),
    ),
    "Priors and posteriors": (
        TableEntry(
            "priors",
            "What each prior is worth",
            "A prior weighs as much as this many trials of an arm. The true means run from the "
            "lowest to the highest at the end of a run, and are averaged over the runs.",
        ),
        TableEntry("fitted", "Fitted priors", "By maximum marginal likelihood."),
        PlotEntry("priors", "The densities of the priors"),
        PlotEntry("posteriors", "The posteriors of one run over time"),
    ),
}


def about(name: str, study: Study, shown: Display) -> str:
    """Say what a table is, to a reader who has no page around it."""
    ((section, entry),) = (
        (section, part.explained(study, shown))
        for section, parts in SECTIONS.items()
        for part in parts
        if isinstance(part, TableEntry) and part.name == name
    )
    return f"{name}: {entry.heading or section}. {entry.note}".strip()
