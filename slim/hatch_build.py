"""Builds askfirst-slim from the main project's source and metadata, so that neither is copied."""

import tomllib
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement

HERE = Path(__file__).resolve().parent
MAIN = HERE / "main" if (HERE / "main").is_dir() else HERE.parent  # An sdist has its own copy.
PACKAGE = "src/askfirst"


class Metadata(MetadataHookInterface):
    def update(self, metadata):
        main = tomllib.loads((MAIN / "pyproject.toml").read_text("utf-8"))["project"]
        ranges = {Requirement(each).name: each for each in main["dependencies"]}
        extras = {"all": main["dependencies"]}
        for extra, names in self.config["extras"].items():
            extras[extra] = [ranges[name] for name in names]
        for extra, own in main["optional-dependencies"].items():
            extras[extra] = [*own, *extras.get(self.config["builds-on"].get(extra), [])]
        metadata |= {key: main[key] for key in ("version", "requires-python", "classifiers")}
        metadata["dependencies"] = [ranges[name] for name in self.config["core"]]
        metadata["optional-dependencies"] = extras
        readme = (MAIN / "README.md").read_text("utf-8")
        metadata["readme"] = {"text": readme, "content-type": "text/markdown"}


class Files(BuildHookInterface):
    def initialize(self, version, build_data):
        if self.target_name == "sdist":
            for name in (PACKAGE, "pyproject.toml", "README.md", "LICENSE"):
                build_data["force_include"][str(MAIN / name)] = f"main/{name}"
        elif version == "editable":
            raise ValueError("askfirst-slim cannot be editable. Run `pip install -e .` instead.")
        else:
            build_data["force_include"][str(MAIN / PACKAGE)] = "askfirst"
            build_data["extra_metadata"][str(MAIN / "LICENSE")] = "LICENSE"
