"""One lesson's record. Each change is saved at once, and a failure to save is shown."""

from collections.abc import Callable, Iterable

from loopscope import FileError
from loopscope_app.lessons import progress
from loopscope_app.lessons.progress import Prediction, Record, Student, Task
from loopscope_app.notices import Notices


class Notebook:
    def __init__(self, notices: Notices, name: str, title: str, tasks: Iterable[str]) -> None:
        self._notices, self._name, self._title, self._tasks = notices, name, title, list(tasks)
        self.student = Student()
        try:
            self.student = progress.load()
        except FileError as error:
            self._complain(error)

    @property
    def record(self) -> Record:
        record = self.student.lessons.setdefault(self._name, Record())
        record.title = self._title
        record.tasks = {name: record.tasks.get(name) or Task() for name in self._tasks}
        return record

    def finished(self, task: str) -> bool:
        return bool(self.record.tasks[task].result)

    def predict(self, prediction: Prediction) -> None:
        self._save(lambda: setattr(self.record, "prediction", self.record.prediction or prediction))

    def attempt(self, task: str, *, passed: bool, mistake: str = "", code: str = "") -> None:
        def change() -> None:
            self.record.tasks[task].attempt(passed=passed, mistake=mistake)
            if passed and code:
                self.record.passing_code = code

        self._save(change)

    def hint(self, task: str, number: int) -> None:
        self._save(lambda: self.record.tasks[task].hint(number))

    def show(self, task: str, lesson: str = "") -> None:
        """The answer to a task has been shown: to one of this lesson, unless another is named."""

        def change() -> None:
            record = self.student.lessons.setdefault(lesson, Record()) if lesson else self.record
            record.tasks.setdefault(task, Task()).show()
            if lesson:  # which is not finished by this
                record.tasks.setdefault("change", Task())

        self._save(change)

    def keep_code(self, code: str) -> None:
        self._save(lambda: setattr(self.record, "code", code))

    def choose_language(self, language: str) -> None:
        self._save(lambda: setattr(self.student, "language", language))

    def _complain(self, error: FileError) -> None:
        """Under a topic of its own, which the next step does not clear."""
        self._notices.post("progress", str(error), level="error")

    def _save(self, change: Callable[[], None]) -> None:
        changed = False
        try:
            with progress.editing() as self.student:
                change()
                changed = True
            self._notices.withdraw("progress")
        except FileError as error:
            self._complain(error)
            if not changed:  # the lesson can still be taken
                change()
