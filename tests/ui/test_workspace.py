from types import SimpleNamespace

from claimdash.ui.workspace import KEPT_HOURS, Workspace, Workspaces

KEPT = KEPT_HOURS * 3600


class Job:
    running = True

    def cancel(self):
        self.running = False


def after(seconds, workspaces, clock):
    clock.now += seconds
    workspaces.free_abandoned()


def test_a_workspace_is_freed_after_the_stated_time_but_never_while_open_or_training():
    clock = SimpleNamespace(now=0)
    workspaces = Workspaces(lambda: clock.now)
    left, opened, training = map(workspaces.get, ("left", "opened", "training"))
    training.job = Job()
    with workspaces.open_in_tab("opened"):
        with workspaces.open_in_tab("opened"):
            after(KEPT - 1, workspaces, clock)
            assert workspaces.get("left") is left
        after(KEPT * 5, workspaces, clock)
    assert workspaces.get("left") is not left
    training.job.running = False
    after(KEPT - 1, workspaces, clock)
    assert workspaces.get("opened") is opened
    assert workspaces.get("training") is training
    after(2, workspaces, clock)
    assert workspaces.get("opened") is not opened
    assert workspaces.get("training") is not training


def test_opening_a_table_drops_what_came_from_the_old_one_and_keeps_the_users_words():
    job = Job()
    space = Workspace("old", runs=["run"], job=job, settings={"target": "Status"})
    space.report.added["chart"], space.report.notes["summary"] = "chart", "For the board"
    space.open("new")
    assert not job.running
    assert (space.table, space.run, space.job, space.settings, space.report.added) == (
        "new",
        None,
        None,
        {},
        {},
    )
    assert space.report.notes == {"summary": "For the board"}


def test_a_chosen_run_is_shown_until_a_newer_one_comes():
    space = Workspace(runs=["first", "second"])
    assert space.run == "second"
    space.run = space.runs[0]
    assert space.run == "first"
    space.runs.append("third")
    assert space.run == "third"
