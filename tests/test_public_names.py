"""Each public name's docstring has an example, which gives what it shows."""

import doctest
import inspect

import pytest

import bandit_sim


@pytest.mark.parametrize("name", sorted(set(bandit_sim.__all__) - {"__version__"}))
def test_the_example_in_its_docstring(name):
    thing = getattr(bandit_sim, name)
    names = dict(vars(inspect.getmodule(thing)))
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(thing), names, name, None, 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried
    assert not failed
