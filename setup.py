"""Builds the C++ extension with CMake. The package's metadata is in pyproject.toml."""

import shutil
import subprocess
import sys
from pathlib import Path

import pybind11
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class CMakeBuild(build_ext):
    def build_extension(self, ext: Extension) -> None:
        output = Path(self.get_ext_fullpath(ext.name)).resolve().parent
        configure = [
            "--fresh",  # A cache would point into the last build's temporary environment.
            "-GNinja",
            "-DVOXGAUGE_PYTHON=ON",
            f"-DVOXGAUGE_PACKAGE_DIR={output}",
            f"-DPython_EXECUTABLE={sys.executable}",
            f"-Dpybind11_DIR={pybind11.get_cmake_dir()}",
        ]
        source = Path(__file__).resolve().parent
        subprocess.run(["cmake", "-S", source, "-B", self.build_temp, *configure], check=True)
        subprocess.run(["cmake", "--build", self.build_temp], check=True)

    def copy_extensions_to_source(self) -> None:
        """An editable install needs the C library and its header in the source tree too."""
        super().copy_extensions_to_source()
        for folder in "include", "lib":
            built, source = (Path(root, "voxgauge", folder) for root in (self.build_lib, "src"))
            shutil.rmtree(source, ignore_errors=True)
            shutil.copytree(built, source)


setup(ext_modules=[Extension("voxgauge._core", sources=[])], cmdclass={"build_ext": CMakeBuild})
