"""Reading reports from files, as people save them."""

import json

import pytest

from monai_adam.errors import InputError
from monai_adam.reports import read_reports
from monai_adam.reports.sources import MAX_RECORD_SIZE

OPEN_I = """<?xml version="1.0" encoding="utf-8"?>
<eCitation><Abstract>
<AbstractText Label="COMPARISON">A film with a mass</AbstractText>
<AbstractText Label="INDICATION">XXXX with pneumonia</AbstractText>
<AbstractText Label="FINDINGS"/>
<AbstractText Label="IMPRESSION">Edema &amp; effusion.</AbstractText>
</Abstract><MeSH><major>Nodule/lung</major></MeSH></eCitation>"""
ENTITY = {"tokens": "Edema", "label": "OBS-DP", "start_ix": 0, "end_ix": 0, "relations": []}
RECORD = {"text": "Edema .", "entities": {"1": ENTITY}}


def observations(path, **options):
    return [(report.id, [each.observation for each in report.findings]) for report in read_reports(path, **options)]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        'report_id,report\n007,"Edema,\nmass."\nNA,\n',
        '\ufeffReport ID,Report\r\n007,"Edema,\r\nmass."\r\nNA,\r\n',
        "report;id\nEdema, mass.;007\n;NA",
        "id\treport\n007\tEdema, mass.\nNA\n",
        'Export of reports,,\n\nid, report ,\n007, "Edema, mass.",\n,,\n\nNA,,\n',
        'id,report\r007,"Edema, mass."\rNA,\r',
    ],
)
def test_a_table_however_it_was_saved(tmp_path, content):
    assert observations(write(tmp_path / "a.CSV", content)) == [("007", ["edema", "mass"]), ("NA", [])]


def test_rows_are_numbered_without_an_id_column_and_none_is_dropped(tmp_path):
    reports = list(read_reports(write(tmp_path / "a.csv", "report\nEdema\n\nHallo\n")))
    assert [(report.id, len(report.findings), report.empty) for report in reports] == [
        ("1", 1, False),
        ("2", 0, True),
        ("3", 0, False),
    ]


def test_columns_and_encoding_can_be_named(tmp_path):
    path = write(tmp_path / "a.csv", "id,key,body\n1,é,Edema\n".encode("utf-16"))
    assert observations(path, text_column="body", id_column="key", encoding="utf-16") == [("é", ["edema"])]


def test_a_folder_is_searched_in_depth_and_its_litter_is_skipped(tmp_path):
    for name in ("a/007.txt", "b/007.TXT"):
        write(tmp_path / name, "Mass.")
    for name in ("a/._007.txt", ".git/x.txt", "picture.png"):
        write(tmp_path / name, b"\xff\xfe\0")
    write(tmp_path / "1.2.3.xml", OPEN_I)
    assert observations(tmp_path) == [("1.2.3", ["edema", "effusion"]), ("a/007", ["mass"]), ("b/007", ["mass"])]
    assert observations(tmp_path / "a/007.txt") == [("007", ["mass"])]


def test_radgraph_json_is_read_across_many_chunks(tmp_path):
    records = {f"p10/s{number}.txt": RECORD for number in range(1500)} | {"é": {"text": "", "entities": {}}}
    path = write(tmp_path / "a.json", "\ufeff" + json.dumps(records, ensure_ascii=False))
    assert observations(path) == [(key, ["edema"] if record["text"] else []) for key, record in records.items()]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,Edema\n", "no column named 'report'"),
        ("a.csv", "", "no column named 'report'"),
        ("a.csv", "id,report\n", "holds no reports"),
        ("a.csv", "report,Report\nEdema,Mass\n", "two columns"),
        ("a.csv", "id,report\n1,No edema, mass\n", "line 2: 3 cells under 2"),
        ("a.csv", 'id,report\n1,"Edema\n2,Mass\n', "check the quotes"),
        ("a.csv", "id,report\n1,é".encode("cp1252"), "not utf-8 text"),
        ("a.csv", "id,report\n9," + "x" * 100_001, "report '9'.*limit is 100,000"),
        ("a.csv", "x" * MAX_RECORD_SIZE, "a line has over"),
        ("a.txt", "x" * (MAX_RECORD_SIZE + 1), "bytes at most"),
        ("a.xml", OPEN_I[:-20], "broken XML"),
        ("a.json", json.dumps({"1": RECORD})[:-9], "broken JSON"),
        ("a.json", '{"1": {"text": "Jane Roe" oops}}', "broken JSON(?!.*Roe)"),
        ("a.json", "", "broken JSON"),
        ("a.json", json.dumps([RECORD]), "holds no reports"),
        ("a.json", json.dumps({"7": {"text": "Edema"}}), "report '7'.*'entities'"),
        ("a.json", '{"1": "' + "x" * 2 * MAX_RECORD_SIZE, "each under"),
        ("a.tgz", "", "unpack"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_bad_input_names_the_file_in_one_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}") as error:
        observations(write(tmp_path / name, content))
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(("option", "value"), [("id_column", "key"), ("encoding", "klingon")])
def test_a_bad_setting_is_named(tmp_path, option, value):
    with pytest.raises(InputError, match=value):
        observations(write(tmp_path / "a.csv", "report\nEdema\n"), **{option: value})


def test_a_missing_or_empty_folder(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        observations(tmp_path / "nowhere")
    with pytest.raises(InputError, match="holds no reports"):
        observations(tmp_path)
