import pytest

import voxgauge
from voxgauge.evaluation.ratings import Rating, read_ratings

CLEAN = "file,mos,condition\na.wav,4.5,clean\nsub/b c.wav,2,noisy\n"


@pytest.fixture
def read(tmp_path):
    def parse(text, encoding="utf-8"):
        (tmp_path / "ratings.csv").write_bytes(text.encode(encoding))
        return read_ratings(tmp_path / "ratings.csv")

    return parse


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace("4.5", "4,5"),
        CLEAN.replace("4.5", '"4,5"'),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("noisy", "Noisy"),
        CLEAN.replace("\n", ",\n").replace("condition,", "condition,speaker"),
        CLEAN.replace("file,mos,condition", "File Name,MOS,Condition"),
        "Listening test, March\n\n" + CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("clean\n", "clean\nfile,mos,condition\n"),
        "age,condition,mos,file\n24,clean,4.5,a.wav\n24,noisy,2,sub/b c.wav",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, tmp_path, text):
    assert read(text) == [
        Rating(tmp_path / "a.wav", 4.5, "clean"),
        Rating(tmp_path / "sub/b c.wav", 2, "noisy"),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no header"),
        ("name,score\na.wav,4\n", "columns 'file' and 'mos'"),
        ("file,mos\n", "no rows"),
        ("file,mos\na.wav,4,5\n", "line 2: it has 3 cells.*decimal comma"),
        ("file,mos,\na.wav,4,5,\n", "line 2: .*decimal comma"),
        ("file,mos\na.wav,good\n", "line 2: the MOS is 'good'"),
        ("file,mos\n\na.wav,45\n", "line 3: .*outside the scale"),
        ("file,mos\na.wav,nan\n", "outside the scale"),
        ("file,mos,condition\na.wav,3,\nb.wav,3,x\n", "line 3: .*empty on the first row"),
        ("file,mos\na.wav\n", "the mos is empty"),
        ("file,mos,votes,std\na.wav,3,1,0\n", "the votes is '1'"),
        ("file,mos,votes,std\na.wav,3,24,64\n", "the std is '64'"),
        ("file,mos\na.wav,3\na.wav,4\n", "line 3: .*already rated on line 2"),
        ("file,path,mos\na.wav,b.wav,3\n", "'file' and 'path' could each be the file"),
        ('file,mos,note\na.wav,3,"open\nb.wav,4,\n', "line 2: .*quote"),
    ],
)
def test_an_ambiguous_table_names_the_line_and_the_cause(read, text, words):
    with pytest.raises(voxgauge.TableError, match=f"ratings.csv: .*{words}"):
        read(text)


def test_another_encoding_is_refused_with_the_remedy(read):
    with pytest.raises(voxgauge.TableError, match="UTF-8"):
        read(CLEAN, "utf-16")
