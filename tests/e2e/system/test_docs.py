"""The examples in docs/api.md, run as they stand but for the ports."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from ownhand.formats import encode
from ownhand_client.contract import public_operations
from ownhand_services.runtime.settings import Settings
from tests.e2e.system.helpers import CLEAN, OWNHAND
from tests.support.servers import program

PAGE = (Path(__file__).parents[3] / "docs" / "api.md").read_text()
EXAMPLES = {
    section.partition("\n")[0]: example
    for section in PAGE.split("\n## ")
    for example in re.findall(r"```(sh|python)\n(.*?)```", section, re.DOTALL)
}
RESULTS = {
    "curl": ("STATE_SUCCEEDED", {"hello.svg": b"<svg", "card.pdf": b"%PDF"}),
    "grpcurl": ("ownhand.v1.SynthesisService", {"lines.json": b'"strokes"'}),
    "Python": ("bytes of SVG", {"note.png": b"PNG"}),
    "The command line": ("writers/joan/styles/1", {"door.png": b"PNG"}),
    "Keys": ("Mailing service", {}),
}


@pytest.mark.parametrize("section", EXAMPLES)
def test_the_example_works(system, words, tmp_path, section):
    language, code = EXAMPLES[section]
    if "curl" in section:
        program(section)
    code = code.replace("http://127.0.0.1:8080", system.http_url).replace("127.0.0.1:50051", system.grpc_address)
    (tmp_path / "words.jsonl").write_bytes(b"".join(encode(ink, "jsonl") for ink in words))
    environment = CLEAN | {
        "PATH": f"{OWNHAND.parent}:{CLEAN['PATH']}",
        "OWNHAND_API_KEY": system.new_key("admin", tenant="docs"),
        "OWNHAND_DATA_DIR": str(system.data),
        "no_proxy": "127.0.0.1",
    }
    command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    printed, files = RESULTS[section]
    assert result.returncode == 0, result.stdout + result.stderr
    assert printed in result.stdout + result.stderr
    assert all(sign in (tmp_path / name).read_bytes()[:2000] for name, sign in files.items())


def test_every_setting_and_operation_is_on_the_page():
    names = [variable.removeprefix("OWNHAND_") for variable in Settings.variables()]
    names += [op.name for op in public_operations() if op.service.endswith(("TrainingService", "SynthesisService"))]
    assert [name for name in names if f"`{name}`" not in PAGE] == []
