import pytest

from headwise.errors import InputError
from headwise.formats.documents import named_values, read_document

LAUGHS = '<!DOCTYPE a [<!ENTITY x "ha"><!ENTITY y "&x;&x;">]><a>&y;</a>'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "\n# title\nname: Tür\n\n"),
        ("a.TOML", '\n# title\nname = "Tür"\n'),
        ("a.json", '\n{"name":\n"Tür"}'),
        ("a.xml", '\n<?xml version="1.0"?>\n<top><name>"Tür"</name></top>'),
    ],
    ids=["yaml", "toml", "json", "xml"],
)
def test_however_an_editor_saves_it(tmp_path, name, text, line_end, encoding):
    (tmp_path / name).write_bytes(text.replace("\n", line_end).encode(encoding))
    assert read_document(tmp_path / name) == {"name": "Tür"}


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.yaml", "name: Tür".encode("cp1252"), "save it as UTF-8"),
        ("a.yaml", b"a:\n\tb: 1", r"a tab.*line 2"),
        ("a.toml", "a =\xa01".encode(), "no-break spaces"),
        ("a.yaml", b"[" * 500_000, "nests deeper"),
        ("a.yaml", b"a: &a [*a]", "recursive"),
        ("a.json", b"[" * 500_000, "nests deeper"),
        ("a.json", b'{"a": 1, "a": 2}', "'a' repeats"),
        ("a.xml", b"<a>" * 5000 + b"</a>" * 5000, "nests deeper"),
        ("a.xml", LAUGHS.encode("utf-16"), "DOCTYPE"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_refused_is_named(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_document(tmp_path / name)


def test_keys_that_differ_only_in_case_are_not_merged():
    with pytest.raises(InputError, match="'size' repeats"):
        named_values({"size": 1, "Size": 2}, "a camera")
