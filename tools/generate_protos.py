"""Generate core/ownhand/v1 from protos/. With --check, only say whether it is current."""

import subprocess
import sys
import tempfile
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorSet

ROOT = Path(__file__).parents[1]
TARGET = ROOT / "core" / "ownhand" / "v1"
HEADER = b'"""Generated from protos/ by `make protos`. Do not edit."""\n'


def generate() -> dict[str, bytes]:
    """Each generated file by name. `contract.binpb` keeps the comments, which become the OpenAPI's text."""
    sources = sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("protos/ownhand/v1/*.proto"))
    programs = Path(sys.executable).parent
    with tempfile.TemporaryDirectory() as scratch:
        options = [f"--{kind}_out={scratch}" for kind in ("python", "grpc_python")]
        for plugin in ("mypy", "mypy_grpc"):
            options += [f"--plugin={programs}/protoc-gen-{plugin}", f"--{plugin}_out=quiet:{scratch}"]
        options += ["--include_source_info", f"--descriptor_set_out={scratch}/contract"]
        if subprocess.run(
            [sys.executable, "-m", "grpc_tools.protoc", "-Iprotos", *options, *sources], cwd=ROOT
        ).returncode:
            sys.exit(1)
        files = {path.name: path.read_bytes() for path in Path(scratch, "ownhand", "v1").iterdir()}
        contract = FileDescriptorSet.FromString(Path(scratch, "contract").read_bytes())
    for file in contract.file:
        commented = [place for place in file.source_code_info.location if place.leading_comments]
        kept = [type(place)(path=place.path, leading_comments=place.leading_comments) for place in commented]
        del file.source_code_info.location[:]
        file.source_code_info.location.extend(kept)
        if not file.service:
            del files[f"{Path(file.name).stem}_pb2_grpc.py"], files[f"{Path(file.name).stem}_pb2_grpc.pyi"]
    return files | {"__init__.py": HEADER, "contract.binpb": contract.SerializeToString(deterministic=True)}


def main() -> None:
    wanted = generate()
    present = {path.name: path.read_bytes() for path in TARGET.glob("*.*")}
    stale = sorted(name for name in wanted.keys() | present.keys() if wanted.get(name) != present.get(name))
    if "--check" in sys.argv:
        sys.exit(f"run `make protos`; these are out of date: {', '.join(stale)}" if stale else 0)
    TARGET.mkdir(exist_ok=True)
    for name in stale:
        if name in wanted:
            (TARGET / name).write_bytes(wanted[name])
        else:
            (TARGET / name).unlink()


if __name__ == "__main__":
    main()
