"""`claimdash`, unable to reach other hosts, and printing the files it writes and the pickles it loads."""

import os
import sys

from claimdash.cli import main

LOCAL = ("127.0.0.1", "::1", "localhost", None)


def watch(event, details):
    if event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR) and not isinstance(details[0], int):
        if "__pycache__" not in str(details[0]) and details[0] != os.devnull:
            print(f"WROTE {details[0]}", flush=True)
    elif event == "pickle.find_class":
        print(f"UNPICKLED {details}", flush=True)
    elif event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        place = details[0] if event.startswith("socket.get") else details[1]
        if (place[0] if isinstance(place, tuple) else place) not in LOCAL:
            print(f"CONTACTED {place}", flush=True)
            raise OSError("The tests' server may not reach other hosts.")


if __name__ == "__main__":
    sys.addaudithook(watch)
    sys.exit(main())
