"""Fifty kiosks writing at once, through a real gateway: is anything lost, and how soon are a line's letters back?

Each kiosk is the capture service's own decoder, desk, spool and uplink, with its own key, connection and
spool on disk. They share a few processes, and the machine, with the system that they load.
"""

import gc
import multiprocessing
import os
import random
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from ownhand.pen import Event, Mounting, State, codes
from ownhand.v1.capture_pb2 import AttendRequest, Sheet
from ownhand.v1.training_pb2 import ListSamplesRequest
from ownhand_client import Client
from ownhand_services.capture.desk import Desk
from ownhand_services.capture.feed import Feed
from ownhand_services.capture.spool import Spool
from ownhand_services.capture.uplink import Uplink
from tests.support import pens
from tests.support.kiosks import begin_enrolment, paths_of

KIOSKS = 50
PROCESSES = 5
POINTS_A_SECOND = 200
LINES = 4
READ_SECONDS = 0.25
"""Events are handed over this often. A real kiosk has a processor of its own to take them one by one."""


def as_sampled(text: str, seed: int) -> list[list[list[float]]]:
    """The strokes that a tablet reports of a hand moving at its natural speed."""
    from ownhand.synthesis import write

    ink, paths = write(text, seed=seed), []
    for span in ink.spans:
        times = np.arange(ink.t[span][0], ink.t[span][-1] + 1e-6, 1000 / POINTS_A_SECOND)
        columns = [np.interp(times, ink.t[span], column) for column in (ink.xy[span] + [10, 80]).T]
        paths.append(np.transpose(columns).round(2).tolist())
    return paths


def as_read(pen: pens.Pen, paths: list) -> list[tuple[float, list[Event]]]:
    """Each read of the tablet's events, and its time from the line's start. The pen never rests."""
    reads, points, events = [], 0, []
    for event in pen.write(*paths).take():
        events.append(event)
        points += event.type == codes.EV_SYN
        points -= 2 * (event.code == codes.BTN_TOUCH and not event.value)
        if points / POINTS_A_SECOND >= READ_SECONDS * (len(reads) + 1):
            reads.append((points / POINTS_A_SECOND, events))
            events = []
    return [*reads, (points / POINTS_A_SECOND, events)]


def kiosk(address: str, key: str, enrolment: dict, folder: Path, lines: dict, waits: list[float]) -> None:
    stopping, answered = threading.Event(), threading.Semaphore(0)
    desk = Desk(spool := Spool(folder, 64_000_000))
    feed, screen = Feed(desk, "pen", pens.TABLET, Mounting(), State()), desk.join(as_screen=True)

    def watch() -> None:
        for event in screen:
            if event.HasField("line"):
                answered.release()

    for part in (desk.run, watch, lambda: Uplink(spool, desk, lambda: Client(address, key)).run(stopping)):
        threading.Thread(target=part, daemon=True).start()
    time.sleep(random.Random(folder.name).uniform(0, 6))  # People do not start in step.
    for text, reads in lines.items():
        sheet = Sheet(enrolment=enrolment["name"], ticket=enrolment["ticket"], text=text)
        desk.command(screen, AttendRequest(open=sheet))
        began = time.monotonic()
        for seconds, events in reads:
            time.sleep(max(began + seconds - time.monotonic(), 0))
            feed.push(events)
        finished = time.monotonic()
        desk.command(screen, AttendRequest(action=AttendRequest.ACTION_FINISH))
        answered.acquire(timeout=60)
        waits.append(time.monotonic() - finished)
    stopping.set()


def some_kiosks(plans: list[tuple], ready: threading.Barrier) -> tuple[list[float], float]:
    """Each line's wait, and the processor time that the kiosks took."""
    waits: list[float] = []
    threads = []
    for *plan, lines in plans:
        pen = pens.Pen(1 / POINTS_A_SECOND)
        reads = {text: as_read(pen, paths) for text, paths in lines.items()}
        threads.append(threading.Thread(target=kiosk, args=(*plan, reads, waits)))
    gc.freeze()  # A real kiosk's collector has no store of future events to walk through.
    ready.wait()
    began = time.process_time()
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return waits, time.process_time() - began


def main() -> None:
    from tests.e2e.harness import running_system

    with tempfile.TemporaryDirectory() as folder, running_system(folder) as system:
        plans = []
        for number in range(KIOSKS):
            key = system.new_key("kiosk")
            enrolment = begin_enrolment(system.http(key))
            lines = {text: as_sampled(text, number) for text in enrolment["prompts"][:LINES]}
            plans.append((system.grpc_address, key, enrolment, Path(folder) / f"kiosk-{number}", lines))
        services = {name: psutil.Process(system.pid(name)) for name in ("gateway", "training", "segmentation")}
        idle = {name: sum(process.cpu_times()[:2]) for name, process in services.items()}
        context = multiprocessing.get_context("spawn")
        with context.Manager() as manager, context.Pool(PROCESSES) as pool:
            ready = manager.Barrier(PROCESSES, timeout=600)
            shares = pool.starmap(some_kiosks, [(plans[at::PROCESSES], ready) for at in range(PROCESSES)], chunksize=1)
        work = {name: sum(process.cpu_times()[:2]) - idle[name] for name, process in services.items()}
        work["the kiosks"] = sum(seconds for _, seconds in shares)

        sent = [paths for *_, lines in plans for paths in lines.values()]
        training, whole = system.client().training, 0
        for _, _, enrolment, _, lines in plans:
            kept = training.ListSamples(ListSamplesRequest(parent=enrolment["writer"])).samples
            whole += sum(paths_of(sample.ink.strokes) == lines.pop(sample.ink.text, None) for sample in kept)

    strokes = [path for paths in sent for path in paths]
    median, p95, worst = 1000 * np.percentile(np.concatenate([waits for waits, _ in shares]), [50, 95, 100])
    print(f"{KIOSKS} kiosks at {POINTS_A_SECOND} points a second, on {os.cpu_count()} cores with the system")
    print(f"written   {len(sent)} lines, {len(strokes):,} strokes, {sum(map(len, strokes)):,} points")
    print(f"stored    {whole} of {len(sent)} lines, point for point")
    print(f"from a line's end to its boundaries   median {median:.0f} ms, p95 {p95:.0f} ms, most {worst:.0f} ms")
    writing = sum(map(len, strokes)) / POINTS_A_SECOND / KIOSKS
    print("cores in use   " + ", ".join(f"{name} {seconds / writing:.2f}" for name, seconds in work.items()))
    if whole != len(sent):
        sys.exit("some lines were lost or refused")


if __name__ == "__main__":
    main()
