import pytest

import voxgauge
from voxgauge.training.labels.opinions import OpinionFile


def test_someone_elses_table_is_not_appended_to(tmp_path):
    (tmp_path / "ratings.csv").write_text("file,mos\na.wav,3")
    with pytest.raises(voxgauge.TableError, match="not a label file"):
        OpinionFile(tmp_path / "ratings.csv")
    assert (tmp_path / "ratings.csv").read_text() == "file,mos\na.wav,3"
