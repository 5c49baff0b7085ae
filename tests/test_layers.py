import re

from tests.helpers import ROOT

LAYERS = """
    version arrays errors limits blocks manifest store engine inputs posteriors environments agents
    simulation experiment report analysis api reproduction commands cli __main__ __init__
""".split()  # noqa: SIM905


def test_imports_run_one_way():
    for path in (ROOT / "bandit_sim").rglob("*.py"):
        own = path.relative_to(ROOT / "bandit_sim").parts[0].removesuffix(".py")
        for other in re.findall(r"from bandit_sim(?:\.| import )(\w+)", path.read_text("utf-8")):
            assert LAYERS.index(other) <= LAYERS.index(own), f"{path} imports {other}"
