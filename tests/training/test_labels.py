import numpy as np
import pytest

import voxgauge
from voxgauge.training.labels.anchors import Anchor
from voxgauge.training.labels.faults import CAUSES, cause_shares, faults_of
from voxgauge.training.labels.mixing import mix_labels
from voxgauge.training.labels.opinions import Opinions, collect_opinions
from voxgauge.training.simulator.acoustics import Noise
from voxgauge.training.simulator.terminal import Telephone
from voxgauge.training.simulator.transmission import Transmission

G729 = Transmission("g729", 8)


def anchor(*steps):
    return Anchor.of([step.describe() for step in steps])


def test_the_anchor_adds_impairments_as_the_e_model_does():
    # Ie = 11 + 84 * 7 / (7 + 14) = 39.
    assert anchor(Telephone(False), G729).share(0.07) == pytest.approx(1 - 39 / 87)
    # P.Sup23's listeners gave two G.729s 3.39, and G.711 4.31.
    assert 1 + 3.31 * anchor(Telephone(False), G729, G729).share(0) == pytest.approx(3.39, abs=0.1)


def test_the_heavier_fault_has_the_larger_share():
    def shares(*steps):
        return dict(
            zip(CAUSES, cause_shares(faults_of([s.describe() for s in steps])), strict=True)
        )

    assert shares(Noise("white", 5), G729)["noise"] > 0.8
    assert shares(Noise("white", 45), G729)["distortion"] > 0.7
    assert shares(Transmission("g729", 8, loss=0.1))["interruptions"] > 0.7


def test_each_codec_and_each_loss_lowers_a_label_that_the_labellers_missed():
    def narrowband(codecs, loss):
        return mix_labels(
            Opinions(3.5, 3.2), (0.5, 0.5), anchor(Telephone(False), *[G729] * codecs), loss
        )[1]

    assert np.all(np.diff([narrowband(codecs, 0) for codecs in (1, 2, 3)]) < -0.15)
    assert np.all(np.diff([narrowband(1, loss) for loss in (0, 0.03, 0.1)]) < -0.2)


def test_an_anchor_cannot_raise_a_clip_with_damage_that_it_does_not_model():
    noisy = Noise("white", 5)
    labels = [mix_labels(Opinions(2, 2.4), (6, 6), anchor(*s), 0) for s in ([noisy], [noisy, G729])]
    assert labels[0] == labels[1]


def test_clean_speech_tops_both_scales():
    wide, _ = mix_labels(Opinions(4.4, 3.85), (0, 0), anchor(), 0)
    as_wide, narrow = mix_labels(Opinions(3.7, 3.4), (0, 0), anchor(Telephone(True)), 0)
    assert (wide, narrow) == pytest.approx((4.7, 4.55), abs=0.1)
    assert as_wide < wide - 0.6


def test_someone_elses_table_is_not_appended_to(tmp_path):
    (tmp_path / "ratings.csv").write_text("file,mos\na.wav,3")
    with pytest.raises(voxgauge.TableError, match="not a label file"):
        collect_opinions([], tmp_path / "ratings.csv", 1)
    assert (tmp_path / "ratings.csv").read_text() == "file,mos\na.wav,3"
