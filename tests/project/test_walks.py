"""Random walks over every action. The model is two stacks of what was shown, and a replay from the files."""

import json
import random
import threading
from dataclasses import replace

import msgspec
import pytest

from claimdash.charts.comparing.scores import by_fold
from claimdash.charts.exploring.explore_columns import distribution
from claimdash.modelling.planning import plan_of
from claimdash.modelling.running import fitting
from claimdash.modelling.running.runner import Training, train
from claimdash.project import file, recipes
from claimdash.project.journal import Journal
from claimdash.project.outline import Outline, as_data
from claimdash.project.project import Project
from claimdash.project.session import Session
from claimdash.reading import Upload, read
from tests.project.work import FEBRUARY, FIRES, JANUARY, STATUS, finished, shown

FILES = {each.name: each for each in (JANUARY, FEBRUARY)}
STUDIES = [STATUS, replace(STATUS, models=("linear", "tree"), folds=2), replace(STATUS, target="Cost")]
CORRECTIONS = [{"kinds": {"Age": "category"}}, {"kinds": {"Age": "number"}}, {"rows_out": ("7",)}]
ACTIONS = [
    "open",
    "correct",
    "filter",
    "train",
    "cancel",
    "choose",
    "add_a_chart",
    "undo",
    "redo",
    "save_and_open",
    "restart",
]


def replayed(project):
    """From the choices as JSON and the files' bytes, with nothing of the project's own in memory."""
    outline = msgspec.json.decode(json.dumps(as_data(Outline.of(project))), type=Outline)
    given = [FILES[each.name] for each in outline.files]
    fresh, set_ups = outline.continued(given), []
    for new, old in zip(fresh.set_ups, project.set_ups, strict=True):
        options = outline.options
        table = read(*given, filters=new.filters, kinds=options.kinds, rows_out=options.rows_out)
        set_ups.append(replace(new, run=old.run and train(table, plan_of(table, new.study))))
    return replace(fresh, set_ups=tuple(set_ups))


class Walk:
    def __init__(self, seed):
        self.chance, self.session = random.Random(seed), Session(Journal("browser"))
        self.session.keep_claims(bool(seed % 2))
        self.back, self.forward, self.now = [], [], None

    def take(self, action):
        before = self.session.project
        getattr(self, action if before or action in ("undo", "redo") else "open")()
        now = shown(after := finished(self.session))
        if action in ("undo", "redo", "restart", "cancel") and (before or action in ("undo", "redo")):
            assert now == self.now
        elif action == "train" and before and len(after.waiting) < len(before.waiting):
            self.forward, self.now = [], now  # It finishes the step that made it wait.
        elif after is not before:
            self.back, self.forward, self.now = [*self.back, self.now], [], now
        assert now == shown(after and replayed(after))

    def open(self):
        self.session.open(Project.opened([self.chance.choice([*FILES.values()])]))

    def correct(self):
        self.session.change(lambda project: project.corrected(**self.chance.choice(CORRECTIONS)))

    def filter(self):
        before = self.session.project
        self.session.change(lambda project: project.filtered(() if project.filters else FIRES))
        assert (self.session.project.runs, self.session.project.report) == (before.runs, before.report)

    def train(self):
        self.session.train([self.chance.choice(STUDIES)])

    def cancel(self):
        with pytest.MonkeyPatch.context() as patch:
            go, finish = threading.Event(), Training.finish
            patch.setattr(Training, "finish", lambda *given: go.wait() and finish(*given))
            self.session.train([replace(STATUS, seed=99)])
            self.session.job.cancel()
            go.set()

    def choose(self):
        def action(project):
            if not project.run:
                return project.reporting(title=f"Quarter {self.chance.randrange(4)}")
            project = project.choosing(self.chance.choice([e.number for e in project.set_ups if e.run]))
            project = replace(project, model=self.chance.choice(project.run.trained))
            return project.deciding(project.run, capacity=self.chance.randrange(5, 40), cost=12.5)

        self.session.change(action)

    def add_a_chart(self):
        project = self.session.project
        charts = [distribution(project.table, "Cost")]
        charts += [by_fold(run, run.target.deciding) for run in project.runs]
        chart = self.chance.choice(charts)
        self.session.change(lambda _: recipes.added(project, chart))
        assert recipes.is_added(self.session.project, chart)

    def undo(self):
        self._travel(self.session.undo, self.back, self.forward)

    def redo(self):
        self._travel(self.session.redo, self.forward, self.back)

    def _travel(self, move, source, destination):
        with pytest.MonkeyPatch.context() as patch:
            patch.delattr(fitting, "fit")
            move()
        if source:
            destination.append(self.now)
            self.now = source.pop()

    def save_and_open(self):
        self.session.open(file.load(Upload("p.claimdash", file.to_bytes(self.session.project))))
        assert shown(self.session.project) == self.now

    def restart(self):
        """Continue trains the set-ups that waited, too."""
        self.session.train_waiting()
        self.now = shown(finished(self.session))
        self.session = Session(journal := Journal("browser"))
        entry = journal.recent()[0]
        given = [FILES[each.name] for each in entry.outline.files]
        assert entry.has_claims == journal.keeps_claims
        self.session.train_waiting(
            journal.open(entry) if entry.has_claims else entry.outline.continued(given)
        )
        self.back, self.forward = [None], []


@pytest.mark.parametrize("seed", range(4))
def test_after_every_step_the_project_shows_what_a_fresh_replay_does(seed):
    walk = Walk(seed)
    steps = [*ACTIONS[1:], *ACTIONS[1:], "train", "undo", "add_a_chart", "open"]
    walk.chance.shuffle(steps)
    for action in ("open", "train", *steps):
        walk.take(action)
