from types import SimpleNamespace

from claimdash.ui.workspace import KEPT_HOURS, Workspaces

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
