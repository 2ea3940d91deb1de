import numpy as np
import pytest

import voxgauge
from voxgauge.training.anchors import Anchor
from voxgauge.training.labels import mix_labels
from voxgauge.training.opinions import Opinions, collect_opinions
from voxgauge.training.simulator.acoustics import Noise
from voxgauge.training.simulator.terminal import Telephone
from voxgauge.training.simulator.transmission import Transmission

G729 = Transmission("g729", 8)


def anchor(*steps):
    return Anchor.of([step.describe() for step in steps])


def test_the_anchor_is_the_e_model():
    # Ie = 11 + 84 * 7 / (7 + 14) = 39, so R = 54.2, which is MOS 2.796 against a best of 4.409.
    assert anchor(Telephone(False), G729).share(0.07) == pytest.approx(1.796 / 3.409, abs=1e-3)


def test_each_codec_and_each_loss_lowers_a_label_that_the_labellers_missed():
    def narrowband(codecs, loss):
        return mix_labels(
            Opinions(3.5, 3.2), (0.7, 0.7), anchor(Telephone(False), *[G729] * codecs), loss
        )[1]

    assert np.all(np.diff([narrowband(codecs, 0) for codecs in (1, 2, 3)]) < -0.15)
    assert np.all(np.diff([narrowband(1, loss) for loss in (0, 0.03, 0.1)]) < -0.2)


def test_an_anchor_cannot_raise_a_clip_with_damage_that_it_does_not_model():
    noisy = Noise("white", 5)
    labels = [
        mix_labels(Opinions(2, 2.4), (0.2, 0.2), anchor(*s), 0) for s in ([noisy], [noisy, G729])
    ]
    assert labels[0] == labels[1]


def test_clean_speech_tops_both_scales():
    wide, _ = mix_labels(Opinions(4.4, 3.85), (1, 1), anchor(), 0)
    as_wide, narrow = mix_labels(Opinions(3.7, 3.4), (1, 1), anchor(Telephone(True)), 0)
    assert (wide, narrow) == pytest.approx((4.45, 4.35), abs=0.1)
    assert as_wide < wide - 0.6


def test_someone_elses_table_is_not_appended_to(tmp_path):
    (tmp_path / "ratings.csv").write_text("file,mos\na.wav,3")
    with pytest.raises(voxgauge.TableError, match="not a label file"):
        collect_opinions([], tmp_path / "ratings.csv", 1)
    assert (tmp_path / "ratings.csv").read_text() == "file,mos\na.wav,3"
