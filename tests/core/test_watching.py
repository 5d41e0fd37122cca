"""The model of Python source, and that watching a program changes nothing in it."""

import ast
import builtins
import textwrap

import pytest

from loopscope.check.program import Program
from loopscope.probe.watch import Watcher
from loopscope.source.model import CONDITION, ENGINE, LOG, LOOK, TEXT, Code, Place
from loopscope.source.python.flows import calls_to_the_engine
from loopscope.source.python.reading import describe
from loopscope.source.python.scopes import scopes
from loopscope.source.python.writes import writes


def method(body):
    source = "class Ship:\n  def on_update(self, dt):\n" + textwrap.indent(body, "    ")
    found = [(scope, list(writes(scope))) for scope in scopes(ast.parse(source), "a.py")]
    code = describe(found, source.split("\n"), Place("a.py", 0))
    return Program([code, Code([], calls_to_the_engine(code.flows), [])])


FORMS = {
    "self.a += 1": ["add"],
    "self.a = min(9, (self.a + v) % 5)": ["add"],
    "self.a *= 0.9": ["scale"],
    "self.a += (goal - self.a) * 0.1": ["scale"],
    "gap = goal - self.a\nself.a += gap / 9": ["scale"],
    "self.a = toward(self.a, goal)": ["update"],
    "ahead = self.a + 1\nself.a = ahead": ["update"],
    "self.rect.center = self.rect.centerx + 1, 0": ["update"],
    "self.a = max(self.a, self.b)": ["set"],
    "self.a, self.b = self.b, self.b + 1": ["set", "add"],
    "self.rect.move_ip(1, 0)": ["call"],
    "self.node.setH(self.node.getH() + 1)": ["call"],
    "self.trail.append(1)": ["count"],
    "if self.a and random() < 0.1: pass": ["odds"],
    "total = 0\nfor each in self.all:\n  total += each": [],
    "found = []\nfound.append(1)": [],
    "lag = 0\nwhile True:\n  lag += 1\n  clock.tick()": ["add"],
}


@pytest.mark.parametrize(("body", "forms"), FORMS.items())
def test_only_lasting_state_is_watched_and_each_write_has_its_form(body, forms):
    assert [each.form for each in method(body).statements.values()] == forms


SINKS = {
    "screen.blit(image, (self.a, 0))": {ENGINE},
    "self.rect.x = self.a": {ENGINE},
    "screen.blit(images[int(self.a)], (0, 0))": {LOOK},
    "pygame.draw.rect(screen, (self.a, 0, 0), box)": {LOOK},
    "screen.blit(font.render(f'{self.a}'), (0, 0))": {TEXT},
    "print(f'{self.a}')": {LOG},
    "def test(value):\n  if value: pass\ntest(self.a)": {CONDITION},
}


@pytest.mark.parametrize(("use", "sinks"), SINKS.items())
def test_a_value_is_followed_to_where_it_is_used(use, sinks):
    program = method(f"self.a += 1\n{use}")
    assert program.sinks(program.steps[0]) == sinks


def test_time_is_followed_through_products_but_not_through_sums():
    program = method("step = 5 * dt\nself.a += step\nself.b += self.a")
    assert [*map(program.reads_time, program.steps)] == [True, False]


AWKWARD = '''
import weakref
log = []
class Thing:
    """A docstring stays one."""
    def __init__(self):
        self.items, self.x = [[0, 0], [1, 1]], 0
    def step(self, id, index):
        """So does this."""
        self.items[effect(index)][0] += 1
        self.items[index][1] += id
        self.late = getattr(self, "late", 0) + 1
        self.x = yield self.x
        try:
            self.missing += 1
        except AttributeError as error:
            log.append((str(error), error.__traceback__.tb_lineno))
def effect(value):
    log.append(value)
    return value
for number in range(9):
    thing = Thing()
    log.append(list(thing.step(number, number % 2)))
    log.append((thing.items, thing.late, thing.step.__doc__))
    gone, thing = weakref.ref(thing), None
    log.append(gone() is None)
    end_frame()
'''


def test_a_watched_program_does_just_what_it_did(monkeypatch, tmp_path):
    watcher = Watcher(lambda _: True, lambda name: Place(name, 0), [], [], tmp_path)
    for name, value in watcher._recorder.builtins().items():
        monkeypatch.setattr(builtins, name, value, raising=False)
    logs = []
    for code in (compile(AWKWARD, "a.py", "exec"), watcher._compiled(AWKWARD, "a.py")):
        exec(code, names := {"end_frame": watcher.end_frame})
        logs.append(names["log"])
    assert logs[0] == logs[1]
    assert watcher.report([0.0] * 20)[0]["followers"]
