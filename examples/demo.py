"""Start the system, enrol a writer, train their style and write a letter in it.

With no arguments a built-in style stands in for the person. Give files of transcribed ink to use those.
"""

import os
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ownhand.errors import OwnhandError
from ownhand.formats import encode, read_inks
from ownhand_cli.supervisor import Supervisor
from ownhand_client import Client
from ownhand_services.runtime.settings import Settings

OUT = Path("out")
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

Nobody held a pen for this. Ownhand learned the hand from a few samples, then wrote it on request.

Best wishes from the café,
Ownhand"""
PICTURES = {"demo.svg": "svg-ink", "demo.png": "png", "demo.animated.svg": "svg-animated"}


def stand_in(client: Client) -> Path:
    style, path = client.catalog().styles[-1], OUT / "samples.jsonl"
    lines = (client.write_line(prompt, style, seed) for seed, prompt in enumerate(PROMPTS.strip().splitlines()))
    # Without `char`, as a tablet would give it, so that the system has to find the letters.
    path.write_bytes(b"".join(encode(line.take(range(line.stroke_count), line.text), "jsonl") for line in lines))
    print(f"The samples in {path} are synthetic: the built-in style {style} wrote them. INK=FILE uses real ink.")
    return path


def enrol_and_train(server: str, key: str, files: list[Path]) -> None:
    command = [Path(sys.executable).with_name("ownhand"), "learn", *files, "-o", OUT / "demo.style"]
    command += ["--server", server, "--writer", "demo", "--consent", "This is a demonstration."]
    if subprocess.run(command, env=os.environ | {"OWNHAND_API_KEY": key, "OWNHAND_CA_FILE": ""}).returncode:
        sys.exit(1)


def write_letter(client: Client) -> None:
    for name, format in PICTURES.items():
        started = time.perf_counter()
        result = client.write(LETTER, style="writers/demo", format=format, page={"paper": "148"})
        (OUT / name).write_bytes(result.file.data)
        print(f"Wrote {OUT / name} in {1000 * (time.perf_counter() - started):.0f} ms.")


def main(files: list[Path]) -> None:
    for file in files:
        next(read_inks(file), None)  # so that a wrong name or format is told before the wait
    OUT.mkdir(exist_ok=True)
    key = secrets.token_hex(24)
    print("Starting the system. The first start compiles code, and takes a minute or two.")
    with tempfile.TemporaryDirectory() as data:
        # The environment is ignored, so the demo never touches a real store or Redis.
        settings = Settings(
            _env_prefix="OWNHAND_DEMO_", data_dir=data, api_key=key, http_port=0, grpc_port=0, log_level="ERROR"
        )
        with Supervisor(settings) as system, Client(system.grpc_address, key) as client:
            system.start_all()
            enrol_and_train(system.grpc_address, key, files or [stand_in(client)])
            write_letter(client)


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    try:
        main([Path(name).expanduser() for name in sys.argv[1:]])
    except (OwnhandError, OSError) as error:
        sys.exit(f"demo: {error}")
