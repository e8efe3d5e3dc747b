# SPDX-License-Identifier: GPL-2.0
"""Threads that compete for the interpreter, run subprocesses, and report to a server that syncs."""
import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

JOBS = 9


def serve(listener: socket.socket) -> None:
    with open("requests.log", "wb", buffering=0) as log:
        for _ in range(JOBS):
            peer = listener.accept()[0]
            with peer, peer.makefile("rb") as request:
                log.write(request.read())
                os.fsync(log.fileno())
                peer.sendall(b"kept")


def work(address: tuple[str, int], number: int) -> None:
    text = "\n".join(str(i * number) for i in range(20000)).encode()
    packed = subprocess.run(["gzip", "-1"], input=text, stdout=subprocess.PIPE, check=True).stdout
    with socket.socket() as peer:
        peer.connect(address)
        peer.sendall(packed)
        peer.shutdown(socket.SHUT_WR)
        peer.recv(4)


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(4) as pool:
        tasks = [pool.submit(serve, listener)]
        tasks += [pool.submit(work, listener.getsockname(), number) for number in range(JOBS)]
        for task in tasks:
            task.result()


main()
