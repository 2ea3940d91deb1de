"""The pretrained, permissively licensed models that rate our clips.

To add one, write its module here and list it in `LABELLERS`. The label file then gains a column.
"""

from voxgauge.training.labels.labellers import audiobox, distill_mos, dnsmos
from voxgauge.training.labels.labellers.labeller import Labeller, uses_bfloat16

__all__ = ["LABELLERS", "Labeller", "uses_bfloat16"]

LABELLERS = (
    Labeller("distill_mos", distill_mos.load),
    Labeller("dnsmos", dnsmos.load),
    Labeller("audiobox", audiobox.load),
)
