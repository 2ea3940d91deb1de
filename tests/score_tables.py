"""Made-up tables of scores."""

import csv
from pathlib import Path


def scored(file, mos, **cells):
    return {"file": file, "status": "ok", "mos": mos, "scale": "wideband", "model": "m-1"} | cells


def unscored(file, status="no_speech", **cells):
    return scored(file, None, status=status, **cells)


def save(rows, path="scores.csv"):
    rows = list(rows)
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list({name: None for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)
    return path
