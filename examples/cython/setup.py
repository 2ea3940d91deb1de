"""Builds the example against the installed package: python setup.py build_ext --inplace"""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

import voxgauge

library = Path(voxgauge.get_library())
extension = Extension(
    "quick_mos",
    ["quick_mos.pyx"],
    include_dirs=[voxgauge.get_include()],
    extra_objects=[str(library)],
    runtime_library_dirs=[str(library.parent)],
)
setup(ext_modules=cythonize([extension]))
