"""From pressing Run in an exercise to its result on screen."""

from harness import apart, seconds, within

EXERCISES = (1, 4, 7, 8, 9, 13, 14)


def first_runs():
    from PySide6.QtWidgets import QApplication

    from user import User, until

    QApplication(["bench"]).setStyle("Fusion")
    user, times = User(), []

    def run():
        page.panel.run()
        until(lambda: page.panel.attempt)
        user.window.repaint()

    for number in EXERCISES:
        user.window.lessons.go_to(str(number))
        user.sees(f"Lesson {number} of")
        page = user.window.lessons.current
        page.go([step.kind for step in page.lesson.steps].index("write"))
        page.panel.editor.replace_all(page.lesson.exercise.solution)
        user.settle()
        times.append(seconds(run, repeats=1, warm_up=False))
    return times


def measure():
    for number, time in zip(EXERCISES, apart(first_runs), strict=True):
        yield within(f"The first Run in lesson {number}", time, 0.5)
