"""The header, the Cython declarations and the Python types all follow the core's one table."""

import re
from dataclasses import fields
from pathlib import Path
from typing import get_args

import pytest

import voxgauge
from voxgauge import result
from voxgauge.engine import catalogue
from voxgauge.tables.rows import Row

HEADER = Path(voxgauge.get_include(), "voxgauge.h").read_text()
CODE = re.sub(r"/\*.*?\*/", "", HEADER, flags=re.DOTALL)
CYTHON = Path(voxgauge.__file__).with_name("libvoxgauge.pxd").read_text()


def block(kind, name):
    in_c = re.search(rf"typedef {kind} {name} {{(.*?)}} {name};", CODE, re.DOTALL)[1]
    return in_c, re.search(rf"ctypedef {kind} {name}:\n((?: {{8}}.*\n)+)", CYTHON)[1]


@pytest.mark.parametrize(
    ("table", "enum", "prefix", "in_python"),
    [
        ("MEASURES", "measure_kind", "MEASURE_", [f.name for f in fields(result.Measures)]),
        ("EVENTS", "event_kind", "", get_args(result.EventKind)),
        ("CAUSES", "cause_kind", "", get_args(result.CauseName)),
        ("FINDINGS", "finding_code", "FINDING_", get_args(result.FindingCode)),
    ],
)
def test_every_name_is_everywhere_and_in_order(table, enum, prefix, in_python):
    names = list(getattr(catalogue, table))
    assert list(in_python) == names
    for text in block("enum", f"voxgauge_{enum}"):
        assert re.findall(r"VOXGAUGE_\w+", text) == [f"VOXGAUGE_{prefix}{n.upper()}" for n in names]


@pytest.mark.parametrize("name", re.findall(r"typedef struct (\w+) {", CODE))
def test_cython_has_every_field_of_each_struct(name):
    in_c, in_cython = (re.findall(r"\w+", text) for text in block("struct", name))
    assert set(in_c) <= set(in_cython)


def test_rows_have_a_column_for_every_entry():
    assert {
        *catalogue.MEASURES,
        *(f"cause_{name}" for name in catalogue.CAUSES),
        *(f"events_{kind}{unit}" for kind in catalogue.EVENTS for unit in ("", "_s")),
    } <= set(Row.COLUMNS)
