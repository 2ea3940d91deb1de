import struct
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import voxgauge
from voxgauge import _core
from voxgauge.models.file import encode_model
from voxgauge.training.neural.network import Network

SHIPPED = Path(voxgauge.__file__).with_name("models") / "neural-2.vgm"


@pytest.fixture(scope="module")
def entries():
    return {**dict(Network(width=16).entries()), "deviation": 0.3}


@pytest.fixture(scope="module")
def window_entries():
    return voxgauge.Model(SHIPPED).entries()


def test_a_model_file_can_stand_in_for_the_shipped_weights(speech):
    expected = voxgauge.score(speech, 16000)
    assert voxgauge.score(speech, 16000, model=SHIPPED) == expected
    assert voxgauge.score(speech, 16000, model=voxgauge.Model(SHIPPED)) == expected


def test_an_entry_can_hold_any_bytes():
    written = {"all": bytes(range(256)), "none": b"", "after": "text"}
    read = _core.read_entries(encode_model("gan", written, "mine"))
    assert read == written | {"id": "mine", "method": "gan", "analysis_rate_hz": 8000}


def test_the_default_id_follows_the_weights(entries):
    changed = entries | {"deviation": 0.4}
    first, again, other = (
        _core.Model(encode_model("neural", e, None)).id for e in (entries, entries, changed)
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda b: b"", "not a voxgauge model"),
        (lambda b: b"RIFF" + b, "not a voxgauge model"),
        (lambda b: b[:10], "cut short"),
        (lambda b: b[:-1], "cut short"),
        (lambda b: b + b"\0", "damaged"),
        (lambda b: b[:5000] + bytes([b[5000] ^ 1]) + b[5001:], "checksum"),
        (lambda b: b[:8] + b"\x09" + b[9:], "version 9, which needs a newer voxgauge"),
    ],
)
def test_a_damaged_file_is_named_with_its_fault(tmp_path, damage, words):
    path = tmp_path / "mine.vgm"
    path.write_bytes(damage(SHIPPED.read_bytes()))
    with pytest.raises(voxgauge.ModelError, match=f"mine.vgm: .*{words}"):
        voxgauge.Model(path)


def test_a_missing_file_is_a_model_error(tmp_path):
    with pytest.raises(voxgauge.ModelError, match="No such file"):
        voxgauge.Model(tmp_path / "gone.vgm")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"deviation": float("nan")}, "not finite"),
        ({"deviation": [1, 2]}, "wrong shape"),
        ({"deviation": "wide"}, "lacks 'deviation'"),
        ({"front_end.band_edges": [1, 2, 2, 999]}, "band edges"),
        ({"front_end.brief_band_edges": [1, 2, 2, 3]}, "do not pair up"),
        ({"front_end.band_edges": [512.5]}, "whole numbers"),
        ({"analysis_rate_hz": 48000}, "analysis rate"),
        ({"delay_steps": 1000}, "too far ahead"),
        ({"outputs": "wideband"}, "no output named"),
        ({"step_outputs": "weight " * 17}, "names more"),
        ({"scales": "calibrated"}, "calibrated"),
        ({"front_end.floor": 0}, "floor"),
        ({"context.0.bias": [0] * 32}, "does not fit the network: 'context.0'"),
        (
            {"context.1.geometry": [1, 1, 10**6, 0, 1, 1, 0, 0]},
            "does not fit the network: 'context.1'",
        ),
        ({"context.1.geometry": [1, 1, 2, 0, 1, 1, 0, 5]}, "does not fit the network: 'context.1'"),
        ({"excitation.0.geometry": [2, 1, 1, 0, 1, 0, 0, 0]}, "do not line up"),
    ],
)
def test_a_file_that_makes_no_network_is_refused(entries, change, words):
    with pytest.raises(voxgauge.ModelError, match=words):
        _core.Model(encode_model("neural", entries | change, None))


def test_outputs_are_found_by_name_and_not_by_place(window_entries, speech, with_noise):
    names = window_entries["outputs"].split()
    order = [*reversed(range(len(names))), len(names)]
    shuffled = {
        name: window_entries[name][..., order] for name in ("head.1.weights", "head.1.bias")
    }
    shuffled["outputs"] = " ".join(reversed(names))
    model = voxgauge.Model(encode_model("neural", window_entries | shuffled, "neural-2"))
    noisy = with_noise(speech, 20)
    assert voxgauge.score(noisy, 16000, model=model) == voxgauge.score(noisy, 16000, model=SHIPPED)


def test_a_model_hears_no_more_than_its_analysis_rate(window_entries, speech):
    narrow = encode_model("neural", window_entries | {"analysis_rate_hz": 8000}, None)
    telephone = voxgauge.dsp.resample(speech, 16000, 8000)
    expected = voxgauge.score(telephone, 8000, model=SHIPPED).mos
    assert voxgauge.score(speech, 16000, model=voxgauge.Model(narrow)).mos == pytest.approx(
        expected, abs=0.1
    )
    assert voxgauge.score(speech, 16000, model=SHIPPED).mos > expected + 0.3


def test_an_unknown_method_is_refused(entries):
    with pytest.raises(voxgauge.ModelError, match="'psychic', which needs a newer voxgauge"):
        _core.Model(encode_model("psychic", entries, None))


@settings(max_examples=100)
@pytest.mark.parametrize("path", sorted(SHIPPED.parent.glob("*.vgm")), ids=lambda path: path.stem)
@given(at=st.integers(0, 23000), junk=st.binary(min_size=1, max_size=4))
def test_damage_under_a_valid_checksum_gives_an_error_or_a_score_on_the_scale(
    speech, path, at, junk
):
    data = path.read_bytes()
    body = data[20 : 20 + at] + junk + data[20 + at + len(junk) :]
    try:
        model = voxgauge.Model(data[:16] + struct.pack("<I", zlib.crc32(body)) + body)
        whole = voxgauge.score(speech[8000:24000], 16000, model=model, scale="narrowband")
    except voxgauge.ModelError:
        return
    assert whole.status != "ok" or 1 <= whole.mos <= 5
