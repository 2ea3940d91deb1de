import openpyxl
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import voxgauge
from voxgauge.evaluation.ratings import Rating, read_ratings
from voxgauge.tables.layouts import find_layout

CLEAN = "file,mos,condition\na.wav,4.5,clean\nsub/b c.wav,2,noisy\n"


@pytest.fixture
def read(tmp_path):
    def parse(text, encoding="utf-8", **options):
        (tmp_path / "ratings.csv").write_bytes(text.encode(encoding))
        return read_ratings(tmp_path / "ratings.csv", **options)

    return parse


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN + "Average,3.25,\n",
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
        ("name,score\na.wav,4\n", "columns 'file' and 'mos'.*--file-column"),
        ("file,mos\n", "no rows"),
        ("file,mos\na.wav,4,5\n", "line 2: it has 3 cells.*decimal comma"),
        ("file,mos,\na.wav,4,5,\n", "line 2: .*decimal comma"),
        ("file,mos\na.wav,good\n", "line 2: the MOS is 'good'"),
        ("file,mos\n\na.wav,45\n", "line 3: .*outside the scale.*--range"),
        ("file,mos\na.wav,nan\n", "not a number"),
        ("file,mos,condition\na.wav,3,\nb.wav,3,x\n", "line 3: .*empty on the first row"),
        ("file,mos\na.wav\n", "the mos is empty"),
        ("file,mos,votes,std\na.wav,3,0,0\n", "the votes is '0'"),
        ("file,vote,listener,con\na.wav,3,x,1\na.wav,4,y,2\n", "line 3: .*'2', but '1' on line 2"),
        ("file,mos,votes,std\na.wav,3,24,64\n", "the std is '64'"),
        ("file,mos\na.wav,3\na.wav,4\n", "line 3: .*already rated on line 2.*'listener'"),
        ("file,path,mos\na.wav,b.wav,3\n", "'file' and 'path' could each be the file"),
        ('file,mos,note\na.wav,3,"open\nb.wav,4,\n', "line 2: .*quote"),
    ],
)
def test_an_ambiguous_table_names_the_line_and_the_cause(read, text, words):
    with pytest.raises(voxgauge.TableError, match=f"ratings.csv: .*{words}"):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_excels_encodings_give_the_same_names(read, tmp_path, encoding):
    assert read("file\tmos\tcondition\r\nMüller €.wav\t4\tCafé\r\n", encoding) == [
        Rating(tmp_path / "Müller €.wav", 4, "café")
    ]


@settings(max_examples=150)
@given(st.text(st.characters(categories=["L", "M", "N", "S"]), min_size=1, max_size=30))
def test_utf8_is_never_taken_for_another_encoding(name):
    layout = find_layout(f"file,mos\n({name}),3\n".encode(), lambda cells: len(cells) == 2)
    assert list(layout.lines([0])) == [(2, (f"({name})",))]


def test_a_workbook_and_parquet_read_as_the_csv_does(read, tmp_path):
    clean = read("file,mos,condition\na.wav,4.5,7\nb.wav,2,7\n")
    pandas.read_csv(tmp_path / "ratings.csv").to_parquet(tmp_path / "r.parquet")
    book = openpyxl.Workbook()
    book.active.append(["Notes on the test"])
    sheet = book.create_sheet("March")
    for row in ["Title"], [], [None, "File", "MOS", "Condition"], [None, "a.wav", 4.5, 7]:
        sheet.append(row)
    sheet.append([None, "b.wav", "2"])
    sheet.merge_cells("D4:D5")
    book.save(tmp_path / "r.xlsx")
    assert read_ratings(tmp_path / "r.xlsx") == read_ratings(tmp_path / "r.parquet") == clean

    book.copy_worksheet(sheet).title = "April"
    book.save(tmp_path / "r.xlsx")
    with pytest.raises(voxgauge.TableError, match="'March' and 'April' could each be the table"):
        read_ratings(tmp_path / "r.xlsx")
    for path in tmp_path / "r.xlsx", tmp_path / "r.parquet":
        path.write_bytes(path.read_bytes()[:-99])
        with pytest.raises(voxgauge.TableError, match=r"as a workbook|cut off"):
            read_ratings(path)


def test_a_row_for_each_vote_gives_each_files_mean_and_spread(read, tmp_path):
    told, votes = [], "1,a.wav,5\n1,b.wav,2\n2,a.wav,4\n2,b.wav,\n3,a.wav,3\n"
    assert read("Listener,file,Rating\n" + votes, tell=told.append) == [
        Rating(tmp_path / "a.wav", 4, votes=3, std=1),
        Rating(tmp_path / "b.wav", 2, votes=1),
    ]
    assert "4 votes on 2 files (1 left blank)" in told[0]


def test_nisqas_layout_is_read_and_the_columns_are_named(read, tmp_path):
    (tmp_path / "deg").mkdir()
    (tmp_path / "deg" / "x.wav").touch()
    text = "db,con,file,filename_deg,votes,mos,noi,noi_std,mos_std,filepath_deg\n"
    text += f"FOR,12,1,x.wav,30,3.5,2.5,0.9,0.6,{tmp_path.name}/deg/x.wav\n"
    told, file = [], tmp_path / "deg" / "x.wav"
    assert read(text, tell=told.append) == [Rating(file, 3.5, "12", None, "for", 30, 0.6)]
    assert "file from 'filepath_deg', mos, condition from 'con'" in told[0]
    assert "not used: 'file', 'filename_deg', 'noi'" in told[0]
    assert read(text, mos_column="noi") == [Rating(file, 2.5, "12", None, "for", 30, 0.9)]


def test_the_p808_toolkits_layout_is_read(read, tmp_path):
    text = "file_url,short_file_name,condition_num,MOS,n,std,95%CI,vote_1\n"
    text += "https://example.org/b.wav,b.wav,4,2,1,,,2\nhttps://example.org/a.wav,a.wav,3,4.2,5,0.8,0.7,4"
    assert read(text) == [
        Rating(tmp_path / "b.wav", 2, "4", votes=1),
        Rating(tmp_path / "a.wav", 4.2, "3", votes=5, std=0.8, ci95=0.7),
    ]


def test_options_name_the_columns_and_another_columns_spread_is_not_borrowed(read, tmp_path):
    text = "n,clip,file,mos,std,sig,codec,condition\n0,a.wav,1,3,0.5,4,Opus,x\n"
    assert read(text, file_column="Clip", mos_column="sig", condition_column="codec") == [
        Rating(tmp_path / "a.wav", 4, "opus")
    ]
    with pytest.raises(voxgauge.TableError, match="'system'"):
        read(text, condition_column="system")
