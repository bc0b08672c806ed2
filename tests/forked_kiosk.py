"""A `kiosk` command that skips its imports, by forking a process which has already made them.

The command sends its arguments, folder, environment and standard streams to that process over a
Unix socket, and exits with the status that comes back. Commands run one at a time.
"""

import gc
import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

COMMAND = """#!/bin/sh
exec "{python}" -IS -c '
import json, os, socket, sys
with socket.socket(fileno=os.dup({door})) as door:
    ours, theirs = socket.socketpair()
    call = json.dumps([sys.argv[1:], os.getcwd(), dict(os.environ)]).encode()
    socket.send_fds(door, [call], [0, 1, 2, theirs.fileno()])
theirs.close()
sys.exit(int(ours.recv(10)))
' "$@"
"""
PRELOADED = ["alembic.command", "kiosk.counter.counter", "kiosk.formats.images"]


@contextmanager
def forked_kiosk(folder):
    """Puts the command in `folder`. Gives the file descriptor that its caller must inherit."""
    door, inside = socket.socketpair(type=socket.SOCK_SEQPACKET)
    (folder / "kiosk").write_text(COMMAND.format(python=sys.executable, door=door.fileno()))
    (folder / "kiosk").chmod(0o755)
    with inside:
        server = subprocess.Popen(
            [sys.executable, "-m", __name__, str(inside.fileno())],
            cwd=Path(__file__).parents[1],
            # Python notes at its start whether a stream can seek, and the callers' cannot.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[inside.fileno()],
        )
    with server, door:
        yield door.fileno()


def serve(inside):
    """Until every caller has closed the socket."""
    from kiosk.cli.app import main
    from kiosk.matching.template import warm_up

    for module in PRELOADED:
        import_module(module)
    warm_up()
    gc.freeze()
    while (message := socket.recv_fds(inside, 2**20, 4))[0]:
        call, (*streams, answer), *_ = message
        if not (child := os.fork()):
            arguments, folder, environment = json.loads(call)
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
            os.chdir(folder)
            os.environ.clear()
            os.environ.update(environment)
            sys.exit(main(arguments))
        os.write(answer, str(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])).encode())
        for descriptor in (*streams, answer):
            os.close(descriptor)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
