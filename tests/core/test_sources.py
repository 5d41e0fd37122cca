import pytest

from loopscope import ManualClock, ManualFrameSource, RequestFrameSource, load


class Browser:
    """requestAnimationFrame and its cancel, fired by hand."""

    def __init__(self):
        self.pending, self.handles = {}, iter(range(1000))

    def request(self, callback):
        self.pending[handle := next(self.handles)] = callback
        return handle

    def cancel(self, handle):
        del self.pending[handle]

    def frame(self, now):
        for handle in list(self.pending):
            self.pending.pop(handle)(now)


def test_a_manual_source_primes_then_steps():
    source, times = ManualFrameSource(ManualClock(100)), []
    source.start(times.append)
    assert source.step(16) == 116
    source.step()
    source.run([4, 10])
    assert times == [100, 116, 116, 120, 130]
    assert source.clock() == 130


def test_a_manual_source_runs_a_tape():
    source, times, tape = ManualFrameSource(), [], load("tab-switch")
    source.start(times.append)
    source.run(tape)
    assert times == tape.edges.tolist()


def test_a_stopped_manual_source_refuses_to_step():
    source = ManualFrameSource()
    source.start(lambda now: now > 10 and source.stop())
    source.run([8, 8, 8])
    assert (source.running, source.clock()) == (False, 16)
    with pytest.raises(RuntimeError, match="stopped"):
        source.step(1)


@pytest.mark.parametrize("delta", [-1, float("nan"), float("inf")])
def test_a_clock_only_goes_forwards(delta):
    with pytest.raises(ValueError, match="finite"):
        ManualClock().advance(delta)


@pytest.mark.parametrize("functions", [(None, print), (print, None)])
def test_a_request_source_needs_both_functions(functions):
    with pytest.raises(TypeError):
        RequestFrameSource(*functions)


def test_a_second_start_replaces_the_first_and_stop_cancels():
    browser, first, second = Browser(), [], []
    source = RequestFrameSource(browser.request, browser.cancel)
    source.start(first.append)
    source.start(second.append)
    browser.frame(0)
    browser.frame(16)
    assert (first, second, len(browser.pending)) == ([], [0, 16], 1)
    source.stop()
    source.stop()
    assert (source.running, browser.pending) == (False, {})


def test_an_exception_does_not_end_the_loop():
    browser, times = Browser(), []
    source = RequestFrameSource(browser.request, browser.cancel)
    source.start(lambda now: times.append(1 / now))
    with pytest.raises(ZeroDivisionError):
        browser.frame(0)
    browser.frame(2)
    assert times == [0.5]


def test_stopping_inside_a_frame_leaves_no_request():
    browser = Browser()
    source = RequestFrameSource(browser.request, browser.cancel)
    source.start(lambda now: source.stop())
    browser.frame(0)
    assert browser.pending == {}
