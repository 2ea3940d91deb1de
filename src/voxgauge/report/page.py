"""Fills the templates. Importing this needs the `report` extra."""

import base64
import functools
import io
from typing import Any

import jinja2
import numpy as np
from PIL import Image

import voxgauge
from voxgauge.batch.tally import counted
from voxgauge.report import axes, words
from voxgauge.report.advice import ADVICE
from voxgauge.report.excerpts import Excerpt
from voxgauge.report.spectrogram import Spectrogram
from voxgauge.report.trend import Trend
from voxgauge.result import EXPLANATIONS
from voxgauge.tables.rows import as_text, printable

# From night blue to pale yellow, rising evenly in lightness.
_COLOURS = np.array(
    [(13, 17, 38), (38, 40, 98), (104, 54, 134), (186, 72, 116), (243, 140, 82), (253, 240, 178)]
)


def _picture(spectrogram: Spectrogram) -> str:
    """As a data URL."""
    stops = np.linspace(0, 255, len(_COLOURS))
    palette = np.transpose([np.interp(np.arange(256), stops, own) for own in _COLOURS.T])
    image, file = Image.fromarray(palette.astype(np.uint8)[spectrogram.finish()]), io.BytesIO()
    image.save(file, "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def _sound(excerpt: Excerpt) -> str:
    return f"data:audio/flac;base64,{base64.b64encode(excerpt.flac()).decode()}"


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("voxgauge.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(printable=printable, picture=_picture, sound=_sound, counted=counted)
    environment.globals.update(
        axes=axes,
        advice=ADVICE,
        words=words,
        Trend=Trend,
        explanations=EXPLANATIONS,
        version=voxgauge.__version__,
    )
    return environment


def render(template: str, name: str, **values: Any) -> bytes:
    """`name` is that of the input. All text is escaped."""
    page = _environment().get_template(template).render(name=printable(as_text(name)), **values)
    return page.encode()
