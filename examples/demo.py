"""Start the system, enrol a writer, train their style and write a letter in it.

With no arguments a built-in style stands in for the person. Give files of transcribed ink to use those.
"""

import secrets
import sys
import tempfile
import time
from pathlib import Path

from ownhand.formats import read_inks
from ownhand.ink import Ink
from ownhand_cli.supervisor import Supervisor
from ownhand_client import Client
from ownhand_services.runtime.settings import Settings

PROMPTS = """
the quick brown fox jumps over the lazy dog
pack my box with five dozen liquor jugs
we walked along the river before breakfast
a jovial zookeeper fixed the squeaky gate
bring some warm bread and a jar of plum jam
my cousin keeps six beehives behind the shed
they quizzed the mayor about every project
just give the brave knight a waxy blue cup
"""
LETTER = """Dear Sam,

Nobody held a pen for this. Ownhand learned the hand from eight short lines, then wrote it on request.

Best wishes from the café,
Ownhand"""


def stand_in(client: Client) -> list[Ink]:
    style = client.catalog().styles[-1]
    lines = (client.write_line(prompt, style, seed) for seed, prompt in enumerate(PROMPTS.strip().splitlines()))
    # Without `char`, as a tablet would give it, so that the system has to find the letters.
    return [line.take(range(line.stroke_count), line.text) for line in lines]


def main() -> None:
    own = [ink for path in sys.argv[1:] for ink in read_inks(path) if isinstance(ink, Ink)]
    key, out = secrets.token_hex(24), Path("out")
    out.mkdir(exist_ok=True)
    print("Starting the system. The first start compiles code, and takes a minute or two.", flush=True)
    with tempfile.TemporaryDirectory() as data:
        # The environment is ignored, so the demo never touches a real store or Redis.
        settings = Settings(_env_prefix="OWNHAND_DEMO_", data_dir=data, api_key=key, http_port=0, grpc_port=0)
        with Supervisor(settings) as system, Client(system.grpc_address, key) as client:
            system.start_all()
            writer = client.create_writer("This is a demonstration.", "demo").name
            samples = client.add_samples(writer, own or stand_in(client))
            print(f"Enrolled {writer} with {len(samples)} samples.")
            started = time.perf_counter()
            job = client.train(writer)
            print(f"Trained {job.style} on {job.report.words_used} words in {time.perf_counter() - started:.1f} s.")
            for name, format in (("demo.svg", "svg-ink"), ("demo.png", "png"), ("demo.animated.svg", "svg-animated")):
                started = time.perf_counter()
                result = client.write(LETTER, style=writer, format=format, page={"paper": "148"})
                (out / name).write_bytes(result.file.data)
                print(f"Wrote {out / name} in {1000 * (time.perf_counter() - started):.0f} ms.")


if __name__ == "__main__":
    main()
