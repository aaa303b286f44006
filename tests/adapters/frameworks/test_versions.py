"""An adapter loads only on the versions that its extra installs."""

import runpy
import tomllib
from importlib import metadata
from pathlib import Path

import pytest

import askfirst.adapters

PROJECT = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text("utf-8"))


@pytest.mark.parametrize("installed", ["0.1.0", "3.0.0rc1", None])
def test_another_version_is_refused_with_those_that_fit(framework, installed, monkeypatch):
    def version(package):
        if installed is None:
            raise metadata.PackageNotFoundError(package)
        return installed

    extra = framework.replace("_", "-")
    [requirement] = PROJECT["project"]["optional-dependencies"][extra]
    monkeypatch.setattr(metadata, "version", version)
    with pytest.raises(ImportError) as raised:
        runpy.run_path(str(Path(askfirst.adapters.__path__[0], f"_{framework}", "__init__.py")))
    assert str(raised.value) == (
        f"askfirst supports {requirement}, and {installed or 'none'} is installed. "
        f"Run: pip install 'askfirst[{extra}]'"
    )
