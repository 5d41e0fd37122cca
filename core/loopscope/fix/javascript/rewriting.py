"""What the rewrites of single lines share."""

from collections.abc import Callable, Sequence

from tree_sitter import Node

from loopscope.fix.javascript.delivery import Delivery
from loopscope.source.javascript.edit import Editor
from loopscope.source.javascript.frame_time import FrameTimes
from loopscope.source.javascript.syntax import enclosing, parts, text
from loopscope.source.javascript.values import Values


class Rewriting:
    """One patch, as it is made. A rewrite raises ValueError for a line that it cannot cure."""

    def __init__(self, times: FrameTimes, faults: Sequence[Node], rate: float) -> None:
        self.times, self.project, self.faults, self.rate = times, times.project, faults, rate
        self.editor = Editor(times.project)
        self.delivery = Delivery(times, self.editor, rate)
        self.values = Values(times.project.scopes)
        self._done: set[tuple[str, Node]] = set()

    def is_new(self, rewrite: str, node: Node) -> bool:
        """True only once, since several faults can lead to one expression."""
        is_done = (rewrite, node) in self._done
        self._done.add((rewrite, node))
        return not is_done

    def power(self, base: str, line: Node) -> str:
        """Code for multiplying by `base` as often as this frame is worth."""
        return f"Math.pow({base}, {self.delivery.frames(line)})"

    def at_home(self, node: Node) -> str:
        """An expression's code, with the length of a frame at home in place of the frame's time."""
        return self.with_time(node, lambda _, home: home)

    def with_time(self, node: Node, instead: Callable[[str, str], str]) -> str:
        """`instead` is given the code of the frame's time, and that of a frame at home."""
        if unit := self.times.unit(node):
            code = instead(text(node), self.delivery.one_frame(node, unit))
            return f"({code})" if " " in code else code
        if not self.times.is_timed(node):
            return text(node)
        if node.type == "identifier":
            definition = self.project.definition(node)
            if definition == node or enclosing(definition) != enclosing(node):
                raise ValueError("the frame's time is mixed into a value from elsewhere")
            return f"({self.with_time(definition, instead)})"
        source, code, done = node.text or b"", "", 0
        for each in parts(node):
            code += source[done : each.start_byte - node.start_byte].decode()
            code += self.with_time(each, instead)
            done = each.end_byte - node.start_byte
        return code + source[done:].decode()
