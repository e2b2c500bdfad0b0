import gzip
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ownhand import OwnhandError, Style, load_style, write
from ownhand.v1.style_pb2 import StyleFile
from tests.support.hands import learned

FIRST_FORMAT = gzip.decompress(Path(__file__).with_name("format-1.style.gz").read_bytes())


def test_a_saved_style_writes_the_same_ink():
    style = learned().style
    again = Style.from_bytes(style.to_bytes())
    assert np.array_equal(write("Hello, 42", again, 3).xy, write("Hello, 42", style, 3).xy)
    assert again.to_bytes() == style.to_bytes()


def test_a_style_of_the_first_format_opens_whole():
    style = Style.from_bytes(FIRST_FORMAT)
    assert style.characters == "abcdefghijklmnopqrstuvwxyz"
    assert style.to_bytes() == FIRST_FORMAT
    assert len(set(write("Zoë42", style).char)) == 5


@given(st.integers(0, len(FIRST_FORMAT) - 1))
def test_a_cut_off_or_damaged_file_says_so(at):
    with pytest.raises(OwnhandError, match="cut off"):
        Style.from_bytes(FIRST_FORMAT[:at])
    with pytest.raises(OwnhandError):
        Style.from_bytes(FIRST_FORMAT[:at] + bytes([FIRST_FORMAT[at] ^ 0x55]) + FIRST_FORMAT[at + 1 :])


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    newer = StyleFile.FromString(FIRST_FORMAT)
    newer.format_version = 99
    (tmp_path / "new.style").write_bytes(newer.SerializeToString())
    with pytest.raises(OwnhandError, match=r"new\.style: .*format 99.*upgrade"):
        load_style(tmp_path / "new.style")


@settings(max_examples=150)
@given(st.integers(0, 10**6))
def test_nonsense_under_a_right_checksum_is_refused_or_writes(seed):
    rng, file = np.random.default_rng(seed), StyleFile.FromString(FIRST_FORMAT)
    payload = np.frombuffer(file.payload, np.uint8).copy()
    payload[rng.integers(len(payload), size=20)] = rng.integers(256, size=20)
    file.payload, file.checksum = payload.tobytes(), zlib.crc32(payload)
    try:
        ink = write("The quick brown fox jumps over a lazy dög, 42", Style.from_bytes(file.SerializeToString()))
    except OwnhandError:
        return
    assert np.isfinite(ink.xy).all()
