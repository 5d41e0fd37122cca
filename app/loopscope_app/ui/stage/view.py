"""The stage: the scene of each run at the cursor, and the motion lanes."""

import math
from functools import reduce

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from loopscope_app.model.session import Session
from loopscope_app.scenes import Picture
from loopscope_app.ui import theme
from loopscope_app.ui.stage.motion import draw_motion
from loopscope_app.ui.stage.scenery import Scenery
from loopscope_app.ui.widgets.parts import describe

GAP = 8
PAUSE = 900.0  # ms
WIDE = 2.8  # times its height, from which one scene has its lanes beside it
SCENE_SHARE = 0.58  # of that width
LEAST_SCENES = 0.45  # of the height, when the lanes go below
LOW_LANE, TALL_LANE, TALL_STAGE = 2.4, 3.6, 34  # ems


def arrange(
    box: QRectF, scenes: int, *, dots: bool = True, aspect: float = 2
) -> tuple[list[QRectF], QRectF]:
    """Where the scenes go, as large as they can be, and where the motion lanes go."""
    if not scenes:
        return [], box.adjusted(0, theme.em(1.3), 0, 0)
    if dots and scenes == 1 and box.width() > WIDE * box.height():
        width = min(2 * box.height(), SCENE_SHARE * box.width())
        return [box.adjusted(0, 0, width - box.width(), 0)], box.adjusted(width + GAP, 0, 0, 0)
    lanes = (scenes + 1) * theme.em(LOW_LANE if box.height() < theme.em(TALL_STAGE) else TALL_LANE)
    room = max(box.height() - lanes * dots, box.height() * LEAST_SCENES)

    def height_in(columns: int) -> float:
        return min((box.width() + GAP) / columns / aspect, room / math.ceil(scenes / columns))

    columns = max(range(1, scenes + 1), key=height_in)
    height = height_in(columns)
    size = QSizeF(aspect * height - GAP, height - GAP / 2)
    rows, width = math.ceil(scenes / columns), aspect * height
    top = box.top() if dots else box.center().y() - rows * height / 2
    places = []
    for index in range(scenes):
        y, x = divmod(index, columns)
        left = box.center().x() - min(columns, scenes - y * columns) * width / 2 + GAP / 2
        places.append(QRectF(QPointF(left + width * x, top + height * y), size))
    return places, box.adjusted(0, height * rows, 0, 0)


class Stage(QWidget):
    def __init__(self, session: Session, *, in_lesson: bool = False) -> None:
        super().__init__()
        self._session, self.in_lesson = session, in_lesson
        self._scenery: dict[int, Scenery] = {}
        self.dots = True
        """Whether the motion lanes are shown."""
        self.totals = False
        """Whether a scene's caption is for the whole run, as a lesson's figures are."""
        self.waiting = "No scene is stored here: each dot moves by game time."
        self.scenes_area, self.dots_area = QRectF(), QRectF()
        describe(
            self,
            "Stage",
            "What the player sees. Each dot is a drawn frame, placed by its game time: even "
            "spacing is smooth motion, a tall dot was drawn more than once, and a short trail is "
            "slow motion.",
        )
        self.setMinimumSize(420, 70)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        for signal in (session.updated, session.pictures_changed, session.view.pointed):
            signal.connect(self.update)

    def pictures(self) -> list[Picture | None]:
        """The scene of each run, or nothing if no run has one now."""
        session, moment = self._session, self._session.view.moment
        found = []
        for index, (_, trace) in enumerate(session.runs):
            frame = None if moment is None else trace.frame_at(moment)
            if frame is not None and (session.live or session.previewing):
                frame += trace.tape.first_frame
            picture = session.source.picture(index, frame)
            if picture and self.in_lesson and moment is not None:
                picture = self._for_lesson(picture, index, moment)
            found.append(picture if picture and picture.shapes.outlines else None)
        return found if any(found) else []

    def _for_lesson(self, picture: Picture, index: int, moment: float) -> Picture:
        """With a caption that agrees with a lesson's words, and that explains a still picture."""
        source, trace = self._session.source, self._session.runs[index].trace
        frame, edges = trace.frame_at(moment), trace.tape.edges
        if moment > edges[-1] + PAUSE:
            return picture._replace(caption="this run has ended")
        # A frame is drawn at the end of its time, which matters when that is long.
        if frame and trace.raw_delta[frame] > PAUSE and moment < edges[frame + 1]:
            before = source.picture(index, frame - 1) or picture
            return before._replace(caption="no frames: the picture stays as it was")
        if self.totals and (last := source.picture(index, len(trace) - 1)):
            return picture._replace(caption=last.caption and f"at the end: {last.caption}")
        return picture

    def paintEvent(self, event: QPaintEvent) -> None:
        view, pictures = self._session.view, self.pictures()
        box = QRectF(self.rect()).adjusted(GAP, GAP, -GAP, -GAP)
        _, _, width, height = (
            next(filter(None, pictures)).shapes.bounds if pictures else (0, 0, 2, 1)
        )
        places, lanes = arrange(box, len(pictures), dots=self.dots, aspect=max(width / height, 2))
        self.scenes_area, self.dots_area = reduce(QRectF.united, places, QRectF()), lanes
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.now.colour("plot"))
            if not pictures and self.dots:
                self._write(painter, box, self.waiting)
            elif not pictures:
                painter.setFont(theme.font(1.3))
                painter.setPen(theme.now.colour("muted"))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.waiting)
            for index, (place, picture) in enumerate(zip(places, pictures, strict=True)):
                if picture and place.height() > 1 and place.width() > 1:
                    self._draw_scene(painter, index, place, picture)
            moment = view.moment
            if moment is None:
                moment = view.span.stop if view.following else view.span.time(0.5)
            if self.dots and lanes.width() > theme.em(12) and lanes.height() > 10:
                draw_motion(painter, lanes, self._session.runs, moment)

    def _draw_scene(self, painter: QPainter, index: int, box: QRectF, picture: Picture) -> None:
        scenery = self._scenery.get(index)
        if not scenery or scenery.made_for != (picture.shapes, box, theme.now):
            scenery = self._scenery[index] = Scenery(picture.shapes, box, self.devicePixelRatioF())
        painter.fillRect(scenery.area, theme.now.faded("window", 0.7))
        scenery.draw(painter, picture)
        text = scenery.area.adjusted(5, 3, -5, 0)
        if len(runs := self._session.runs) > 1:
            name = f"{'ABCD'[index]}  {runs[index].title}"
            self._write(painter, text, name, theme.now.runs[index])
            text.setTop(text.top() + painter.fontMetrics().height())
        self._write(painter, text, picture.caption, "text")

    def _write(self, painter: QPainter, box: QRectF, text: str, colour: str = "muted") -> None:
        if text:
            painter.setFont(theme.font(0.85 if theme.now.presenting or self.dots else 1.05))
            painter.setPen(theme.now.colour(colour))
            elide = Qt.TextElideMode.ElideRight
            text = painter.fontMetrics().elidedText(text, elide, int(box.width()))
            behind = painter.boundingRect(box, Qt.TextFlag.TextSingleLine, text)
            painter.fillRect(behind, theme.now.colour("plot", 0.6))  # shapes may pass under it
            painter.drawText(box, Qt.TextFlag.TextSingleLine, text)
