"""Source maps, held against what esbuild wrote and against the format's corners."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import web
from loopscope.hosts.browser.source_map import SourceMap
from recorded_page import build

MADE_UP = ("exports", "define_OPTIONS_default")  # by esbuild


def test_each_name_in_a_minified_bundle_leads_to_a_line_that_has_it(tmp_path):
    site = build(tmp_path, "matter", web.MATTER_20)
    source_map, checked = SourceMap((site / "game.js.map").read_bytes()), set()
    sources = {}
    for number, line in enumerate((site / "game.js").read_text("utf-8").splitlines()):
        for word in re.finditer(r"\b[a-z]\b", line):
            origin = source_map.origin(number, len(line[: word.start()].encode("utf-16-le")) // 2)
            if origin and origin.name not in ("", *MADE_UP) and origin.source.endswith(".js"):
                if origin.source not in sources:
                    sources[origin.source] = (site / origin.source).read_text("utf-8").split("\n")
                assert origin.name in sources[origin.source][origin.line]
                checked.add(origin.name)
    assert len(checked) > 300


def test_sections_roots_and_segments_with_no_source():
    inner = {"sources": ["a.js", "b.js"], "sourceRoot": "src", "names": ["go"], "ignoreList": [1]}
    inner["mappings"] = "AAAA,IAEAA,E;;ECDA"
    sections = [{"offset": {"line": 1, "column": 10}, "map": inner}]
    source_map = SourceMap(b")]}'\n" + json.dumps({"sections": sections}).encode())
    assert source_map.origin(1, 9) is None
    assert source_map.origin(1, 13)[:4] == ("src/a.js", 0, "", False)
    assert source_map.origin(1, 15)[:5] == ("src/a.js", 2, "go", False, 14)
    assert source_map.origin(1, 16) is source_map.origin(2, 0) is source_map.origin(3, 1) is None
    assert source_map.origin(3, 2)[:4] == ("src/b.js", 1, "", True)


@given(st.text("AC/+g9;,=é", max_size=60), st.integers(0, 3), st.integers(0, 2**31))
def test_any_mappings_give_a_known_source_or_none(mappings, line, column):
    text = json.dumps({"sources": ["a.js"], "mappings": mappings}).encode()
    origin = SourceMap(text).origin(line, column)
    assert origin is None or (origin.source == "a.js" and origin.line >= 0)


@pytest.mark.parametrize("text", [b"", b"<!doctype html>", b'{"mappings": 1}'])
def test_other_text_is_refused(text):
    with pytest.raises(ValueError, match="not a source map"):
        SourceMap(text)
