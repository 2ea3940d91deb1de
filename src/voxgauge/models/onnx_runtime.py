"""Keeps ONNX Runtime from reporting to its maker.

Its official builds upload events and store a device id, unless a variable is set before they load
(see `Privacy.md` in its package). Importing voxgauge imports this module, so the variable is also
set when another library is the one that loads it, and in every worker.
"""

import os
from typing import Any

TELEMETRY_OFF = {"ORT_DISABLE_TELEMETRY": "1"}

os.environ.update(TELEMETRY_OFF)


def load_onnxruntime() -> Any:
    """The `onnxruntime` module. Nothing else in the project imports it."""
    os.environ.update(TELEMETRY_OFF)  # The host may have changed its environment since.
    import onnxruntime

    # The variable comes too late if the host loaded it first, and some Windows builds ignore it.
    onnxruntime.disable_telemetry_events()
    return onnxruntime
