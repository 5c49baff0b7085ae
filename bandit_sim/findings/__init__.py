"""What a study shows, as data. `report/wording.py` puts it into words."""

from bandit_sim.findings.finding import Finding, Kind, Sureness
from bandit_sim.findings.study import cautions, findings

__all__ = ["Finding", "Kind", "Sureness", "cautions", "findings"]
