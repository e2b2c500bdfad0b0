"""Readers and writers of ink files."""

from ownhand.formats.inputs import INPUTS, parse, read_inks
from ownhand.formats.outputs import OUTPUTS, Output, encode, output_for, stream

__all__ = ["INPUTS", "OUTPUTS", "Output", "encode", "output_for", "parse", "read_inks", "stream"]
