"""Many counter processes, forked from one that has already loaded everything."""

import gc
import os
import random
import signal
import subprocess
import sys
import time
import traceback
from contextlib import suppress
from itertools import count, cycle
from pathlib import Path

from kiosk.counter.counter import throwaway_counter
from kiosk.counter.errors import StoreError
from kiosk.settings import Settings
from templates_store.paths import StorePaths
from tests.counter.rig import counter_at, enrol, genuine, sign, stranger
from tests.pace import ROOT, lift_postgres_limits, lift_store_limits

KILLS = 200
JOBS = "enrol", "verify", "rotate"


def run_crowd(*arguments):
    command = [sys.executable, "-m", "tests.counter.crowd", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


def acknowledge(*words):
    os.write(1, f"{' '.join(map(str, words))}\n".encode())


def fork(job, *arguments):
    if pid := os.fork():
        return pid
    try:
        job(*arguments)
    except BaseException:
        traceback.print_exc()
        acknowledge("failed")
    os._exit(0)


def race(place, gate):
    with counter_at(place) as counter:
        os.write(gate[1], b".")
        while not (place.data_folder.parent / "go").exists():
            time.sleep(0.02)
        sign(counter, genuine(5), "replayed")
        for n in range(8):
            try_until_locked(counter, f"attacked-{n}")
        acknowledge("recovered")


def try_until_locked(counter, person_id):
    """At least once, and again if a restart of the database cut the try off."""
    for _ in range(600):
        sign(counter, stranger(0), person_id)
        with suppress(StoreError):
            if counter.people.get(person_id).status == "locked":
                return
        time.sleep(0.1)
    raise TimeoutError


def work(counter, job, name):
    if job == "enrol":
        acknowledge(job, enrol(counter, name).person.id)
    elif job == "verify":
        counter.people.unlock("1001", by="admin")
        acknowledge(job, counter.tries.verify("1001", stranger(0), by="teller").id)
    else:
        counter.maintenance.rotate_key(by="operator")
        acknowledge(job, name)


def time_once(place, job, answer):
    with counter_at(place) as counter:
        began = time.process_time()
        work(counter, job, "timed")
        os.write(answer, str(time.process_time() - began).encode())


def work_until_killed(place, job, round_number, cpu_seconds):
    with counter_at(place) as counter:
        # Like SIGKILL, this timer's signal ends the process at once, wherever it is.
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        for n in count():
            work(counter, job, f"{round_number}-{n}")


def kill_at_random(place):
    """The kills are timed in CPU seconds, so that they fall alike however busy the machine is."""
    chance, cpu_seconds = random.Random(0), {}
    for job in JOBS:
        reading, writing = os.pipe()
        os.waitpid(fork(time_once, place, job, writing), 0)
        os.close(writing)
        cpu_seconds[job] = float(os.read(reading, 100))
    for round_number, job in zip(range(KILLS), cycle(JOBS)):
        allowed = chance.uniform(1e-6, 2 * cpu_seconds[job])
        _, status = os.waitpid(fork(work_until_killed, place, job, round_number, allowed), 0)
        assert os.waitstatus_to_exitcode(status) == -signal.SIGPROF


def main(scene, *homes):
    lift_store_limits()
    lift_postgres_limits()
    with throwaway_counter(Settings()) as counter:
        enrol(counter)
        sign(counter, genuine(5))
        sign(counter, stranger(0))
    gc.freeze()  # A collection in a child would copy every page that it shares with this process.
    places = [StorePaths(Path(home), Path(home)) for home in homes]
    if scene == "kill":
        return kill_at_random(*places)
    gate = os.pipe()
    racers = [fork(race, place, gate) for place in places]
    os.close(gate[1])
    for _ in racers:
        os.read(gate[0], 1)
    (places[0].data_folder.parent / "go").touch()
    for pid in racers:
        os.waitpid(pid, 0)
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
