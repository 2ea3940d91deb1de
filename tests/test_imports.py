"""Imports point one way, and none of them can start ONNX Runtime's telemetry."""

import ast
import graphlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MODULES = {
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "src").rglob("*.py")
}

# Stands in for ONNX Runtime, and tells what it would have found when it loaded.
SPY = """
import os
print("loaded with", os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
os._exit(0)
"""


def imports_of(path, nodes=ast.walk):
    """By default, those inside functions and under TYPE_CHECKING too."""
    for node in nodes(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in MODULES or name == "voxgauge._core" else node.module


def in_dependency_order(names, nodes):
    """Raises CycleError, which names the circle, if there is one."""
    graph = {name: {*imports_of(MODULES[name], nodes)} & {*names} for name in names}
    return [*graphlib.TopologicalSorter(graph).static_order()]


def test_the_package_has_no_import_circle():
    order = in_dependency_order(MODULES, ast.iter_child_nodes)
    assert order.index("voxgauge.scoring") < order.index("voxgauge")


def test_what_one_file_does_not_need_loads_on_first_use():
    script = (
        "import sys, voxgauge\n"
        "assert not {'voxgauge.batch', 'voxgauge.dsp', 'voxgauge.gan'} & {*sys.modules}\n"
        "assert {*voxgauge.__all__} <= {*dir(voxgauge)}\n"
        "assert voxgauge.dsp.__name__ and voxgauge.score_many and voxgauge.latent_divergence"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("folder", ["batch", "cli", "tables", "training"])
def test_no_circle_hides_inside_a_function(folder):
    names = [name for name in MODULES if name.startswith(f"voxgauge.{folder}")]
    assert len(in_dependency_order(["voxgauge", *names], ast.walk)) > len(names) > 0


def test_only_one_module_imports_onnx_runtime():
    importers = [name for name, path in MODULES.items() if "onnxruntime" in imports_of(path)]
    assert importers == ["voxgauge.models.onnx_runtime"]


@pytest.mark.parametrize(
    "script",
    [
        "import voxgauge; voxgauge.Model.shipped('gan')",
        "import voxgauge.training, speechmos.dnsmos",
        "import importlib, voxgauge.training.workers as w\n"
        "list(w.map_in_order(importlib.import_module, ['onnxruntime'], 2, ''))",
    ],
    ids=["scoring", "another library", "worker"],
)
def test_onnx_runtime_never_loads_with_its_telemetry_on(tmp_path, script):
    (tmp_path / "onnxruntime.py").write_text(SPY)
    env = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, capture_output=True)
    assert b"loaded with 1" in run.stdout + run.stderr
