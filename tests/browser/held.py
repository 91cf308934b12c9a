"""`claimdash`, with training held up for as long as a test needs, however quick the machine.

While the folder `HELD` has a file such as `folds svm` or `time baseline`, that model's results are kept back
in that way of testing.
"""

import os
import sys
import time
from pathlib import Path

from claimdash.cli import main
from claimdash.modelling.running import runner, workers


def each_done(data, parts, cancel, cluster):
    folder, kept_back = Path(os.environ["HELD"]), []

    def is_held(done):
        return (folder / f"{data.plan.study.validation} {done.part.model}").exists()

    for done in workers.each_done(data, parts, cancel, cluster):
        if is_held(done):
            kept_back.append(done)
        else:
            yield done
    while any(map(is_held, kept_back)):
        if cancel.is_set():
            return
        time.sleep(0.05)
    yield from kept_back


if __name__ == "__main__":
    runner.each_done = each_done
    sys.exit(main())
