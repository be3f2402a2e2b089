"""The build hook that puts the studio into the wheel. Without Node.js the wheel has everything else."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def _numbers(version):
    return [int(number) for number in re.findall(r"\d+", version)]


class StudioHook(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":  # there `make studio` builds it, when it is wanted
            return
        web, node, npm = Path(self.root, "web"), shutil.which("node"), shutil.which("npm")
        needed = json.loads((web / "package.json").read_text("utf-8"))["engines"]["node"]
        if not (node and npm) or _numbers(subprocess.check_output([node, "--version"], text=True)) < _numbers(needed):
            self.app.display_warning(f"The studio is left out: building it takes Node.js {needed} and npm.")
            return
        # In a copy, so that the wheel has just the locked versions and the checkout stays as it is.
        self._aside = TemporaryDirectory()
        copy = shutil.copytree(web, Path(self._aside.name, "web"), ignore=shutil.ignore_patterns("node_modules"))
        for command in (
            ["ci", "--include=dev", "--prefer-offline", "--no-audit", "--no-fund"],
            ["run", "build", "--", "--outDir", "built", "--logLevel", "warn"],
        ):
            if subprocess.run([npm, *command], cwd=copy).returncode:
                self.app.abort(f"`npm {command[0]}` failed. To do without the studio, set HATCH_BUILD_NO_HOOKS=true.")
        build_data["force_include"][str(copy / "built")] = "siftwell/server/static"
