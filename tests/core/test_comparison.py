"""The comparison of two runs, as a sentence, a page and Markdown."""

import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from deltas import even, jittered, joined, measured, simulated, with_gap
from loopscope import examine
from loopscope.charts.scale import Span
from loopscope.reports import comparison
from loopscope.reports.markdown import report_markdown
from loopscope.reports.page import page_of
from loopscope.reports.report import Report, ReportedRun
from loopscope.tapes.events import Marker, TapeEvent
from loopscope.tapes.origin import Origin

HOSTILE = "<img src=x> | **a** `b` [c](d) @team #12 www.example.com a\\|b &amp; _e_ :bug: $x$\n# 1."


def compared(*traces, **options):
    return Report.of([ReportedRun.of(trace) for trace in traces], **{"before": 0} | options)


def changes(report):
    return {row.title: row.changes[1] for row in comparison.figure_rows(report)}


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.outside_code, self._in_code = [], "", "", False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self._in_code |= tag == "code"

    def handle_endtag(self, tag):
        self._in_code &= tag != "code"

    def handle_data(self, data):
        self.text += data
        self.outside_code += " " if self._in_code else data


def test_the_sentence_says_what_got_better_what_got_worse_and_what_is_noise():
    stutter, slow = measured(with_gap(300)), measured(even(40))
    (said,) = comparison.sentences(compared(stutter, slow))
    better, worse, noise = said.split("; ")
    assert better.startswith("Better: ") and "longest frame (300.0 → 25.0 ms)" in better
    assert worse.startswith("worse: frame time (16.7 → 25.0 ms)")
    assert noise == "within noise: long frames."
    swapped = changes(compared(slow, stutter))
    assert (swapped["frame time"], swapped["longest frame"]) == ("better", "worse")


def test_two_runs_of_one_game_differ_by_noise_alone():
    report = compared(measured(jittered(60, seed=1)), measured(jittered(59.5, seed=2)))
    assert comparison.sentences(report)[0].startswith("Better: nothing; worse: nothing;")


def test_a_run_does_not_lose_its_long_frames_by_being_slow_throughout():
    uneven = even(60)
    uneven[20::20] = 34
    assert changes(compared(measured(uneven), measured(even(60))))["long frames"] == "better"
    assert changes(compared(measured(uneven), measured(even(25))))["long frames"] != "better"


def test_drawing_half_the_frames_is_not_noise():
    every_other = measured(even(60), rendered=(even(60).cumsum() // (1000 / 60) % 2).astype(bool))
    assert changes(compared(measured(even(60)), every_other))["frame rate"] == "worse"


def test_findings_come_and_go_and_settings_are_named():
    slow, cured = (simulated("weak-phone", max_updates=cap) for cap in (1, 8))
    report = compared(slow, cured)
    gone, _, _ = comparison.finding_changes(*report.in_order)
    assert "slow-motion" in [finding.id for finding in gone]
    assert comparison.finding_changes(*compared(cured, slow).in_order).new == gone
    assert comparison.setting_rows(report) == {"update cap (maxUpdates)": ["1", "8"]}
    assert "Gone: " in page_of(report).decode()


def test_a_stutter_is_followed_by_its_function_and_not_by_its_line():
    def stuttering(function, line, frames=(100, 300, 500)):
        deltas = even(60)
        deltas[list(frames)] = 150
        place = {"kind": "code", "ms": 135, "function": function, "file": "game.py", "line": line}
        return measured(deltas, events=tuple(TapeEvent(at, "cause", data=place) for at in frames))

    def counts(after):
        report = compared(stuttering("load", 7), after)
        return tuple(map(len, comparison.finding_changes(*report.in_order)))

    assert counts(stuttering("load", 12)) == (0, 0, 1)
    assert counts(stuttering("save", 7)) == (1, 1, 0)
    gone, _, stayed = counts(stuttering("load", 7, frames=[0]))  # it now runs while loading
    assert (gone, stayed) == (1, 0)


@pytest.mark.parametrize("selection", [Span(4900, 5100), Span(20_000, 30_000)])
def test_a_selection_too_short_to_judge_gets_no_verdict(selection):
    report = compared(measured(with_gap(300)), measured(even(60, 40)), selection=selection)
    assert comparison.sentences(report)[0].startswith("Cannot tell")
    assert set(changes(report).values()) == {""}
    assert "Gone" not in page_of(report).decode() + report_markdown(report)


def test_the_figures_follow_the_selection():
    late, even_run = measured(joined(even(60, 10), even(20, 10))), measured(even(60, 20))
    for span, change in ((Span(0, 9000), "within noise"), (Span(11_000, 19_000), "worse")):
        assert changes(compared(even_run, late, selection=span))["frame time"] == change


def test_the_earlier_recording_is_the_baseline():
    later, earlier = (
        measured(even(hz), origin=Origin(f"2026-03-0{day}T10:00:00Z"))
        for hz, day in ((60, 2), (30, 1))
    )
    report = compared(later, earlier, before=None)
    assert [run.label for run in report.runs] == ["After", "Before"]
    assert changes(report)["frame time"] == "better"


@pytest.mark.parametrize("value", [10**400, "fast", None, [60], -1])
def test_a_tape_may_say_anything_about_its_device(value):
    device = {"name": "custom", "hz": value, "update_cost": value, "vsync": value}
    odd = measured(even(60), origin=Origin("0001-01-01T00:00:00+10:00", device=device))
    assert "16.7 ms" in page_of(compared(odd, measured(even(60)), before=None)).decode()


@pytest.mark.parametrize("runs", [1, 2])
def test_users_text_stays_text(runs):
    def report(text):
        origin = Origin(game=text, commit=text, versions={text: text}, scene={text: text})
        tape = measured(even(60), name=text, description=text, origin=origin, engine=text).tape
        tape = tape.with_markers([Marker(5, text)])
        other = replace(tape, origin=Origin(game="other"))
        return compared(*map(examine, (tape, other)[:runs]), before=None)

    def rendered(text):
        return Parsed(MarkdownIt().enable("table").render(report_markdown(report(text))))

    page, plain_page = (Parsed(page_of(report(text)).decode()) for text in (HOSTILE, "plain"))
    assert page.tags == plain_page.tags
    assert page.text.count(HOSTILE) >= 4

    table, plain_table = rendered(HOSTILE), rendered("plain")
    assert [tag for tag in table.tags if tag != "code"] == plain_table.tags
    assert table.text.count(" ".join(HOSTILE.split())) >= 4
    assert not re.search(r"@team|#12|www\.|:bug:|\$", table.outside_code)
