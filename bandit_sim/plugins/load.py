"""Running a user's plug-in file."""

import ast
import sys
import types
from pathlib import Path

from bandit_sim.agents import AGENTS
from bandit_sim.environments import ENVIRONMENTS
from bandit_sim.errors import InputError, users_line
from bandit_sim.execution.packing import send_with_jobs
from bandit_sim.inputs.document import keyword
from bandit_sim.storage.digest import digest


def load_plugin(path: Path) -> None:
    """Run a user's file, which registers its classes."""
    module = types.ModuleType(f"plugin_{keyword(path.stem)}")
    module.__file__ = str(path)
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}; check the path") from None
    before = {*AGENTS.values(), *ENVIRONMENTS.values()}
    sys.modules[module.__name__], imported = module, set(sys.modules)
    sys.path.append(str(path.absolute().parent))  # for the modules beside it
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        raise InputError(f"{path}:{error.lineno}: {error.msg}") from error
    except Exception as error:
        raise InputError(f"{users_line(error)}{type(error).__name__}: {error}") from error
    finally:
        del sys.modules[module.__name__]
        sys.path.remove(str(path.absolute().parent))
    for helper in (sys.modules[name] for name in set(sys.modules) - imported):
        send_with_jobs(helper)
    added = {*AGENTS.values(), *ENVIRONMENTS.values()} - before
    code = digest(ast.dump(ast.parse(source)))  # which leaves out comments and layout
    for settings in added:
        settings.file_digest = code  # type: ignore[attr-defined]
    if not added:
        raise InputError(f"{path}: registers nothing; add @register_agent or @register_environment")
