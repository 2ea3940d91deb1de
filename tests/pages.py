"""Makes pages with `voxgauge report`, and takes them apart."""

import base64
import io
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import soundfile
from PIL import Image


class Page(HTMLParser):
    """A page's visible text, and its elements."""

    def __init__(self, path):
        super().__init__()
        self.source, self.elements, self._texts = Path(path).read_text("utf-8"), [], []
        self.feed(self.source)
        self.text = " ".join(" ".join(self._texts).split())

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, **dict(attributes)})

    def handle_data(self, data):
        if self.lasttag != "style":
            self._texts.append(data)

    def styles(self, name):
        """The percentages in the style of each element of a class."""
        styles = (e["style"] for e in self.elements if e.get("class") == name and "style" in e)
        return [[float(n) for n in re.findall(r"([\d.]+)%", style)] for style in styles]

    def pictures(self):
        sources = (e["src"].partition(",")[2] for e in self.elements if e["tag"] == "img")
        return [np.array(Image.open(io.BytesIO(base64.b64decode(s))).convert("L")) for s in sources]

    def sounds(self):
        """The samples and the rate of each excerpt."""
        sources = (e["src"].partition(",")[2] for e in self.elements if e["tag"] == "audio")
        return [soundfile.read(io.BytesIO(base64.b64decode(s)), dtype="int16") for s in sources]

    def links(self):
        return [e["href"] for e in self.elements if e["tag"] == "a"]


def reporter(cli):
    def run(*arguments):
        done = cli("report", *arguments, "-o", "page.html", "--overwrite")
        assert done.exit_code == 0, done.stderr
        return Page("page.html")

    return run
