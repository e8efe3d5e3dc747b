# SPDX-License-Identifier: GPL-2.0
"""For profile and locks: three threads compute, and so take turns with the GIL."""
import threading
import time


def recount(end: float) -> None:
    while time.monotonic() < end:
        sum(range(1000))


for _ in range(3):
    threading.Thread(target=recount, args=(time.monotonic() + 2,)).start()
