import subprocess
import sys

import pytest

import askfirst


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import askfirst", {"pydantic", "askfirst._gate"}),
        (
            "from askfirst import Gate; Gate()",
            {"scipy", "numpy", "sqlalchemy", "rich", "pydantic_ai"},
        ),
    ],
)
def test_an_import_loads_only_what_it_needs(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert not unwanted & set(subprocess.check_output(command, text=True).split())


def test_every_public_name_loads_and_is_listed():
    assert [getattr(askfirst, name).__name__ for name in askfirst.__all__] == askfirst.__all__
    assert set(askfirst.__all__) <= set(dir(askfirst))
