"""What may be written: a lexicon, a letter n-gram, or a blend of the two."""

import gzip
import string
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ownhand.arrays import Floats, Ints, kernel
from ownhand.characters import ALPHABET, named, stand_in
from ownhand.errors import LimitError, TextError

MAX_ENTRIES, MAX_ENTRY_LENGTH = 500_000, 100
NEVER = -1e30
UNLISTED = 0.03
"""The share of words that the English list lacks, and that the n-gram spells."""
EDGE = 26
"""The n-gram's symbol for the start or end of a word; 0 to 25 are letters of either case."""

START, SMALL, INITIAL, CAPITALS, DIGIT, OPENING, CLOSING, LINK = range(8)
"""What the word so far ends with. A link is a mark inside a word or a number, such as a hyphen."""
_FOLLOWS = (
    # small letter, capital, digit, opening mark, closing mark, link, apostrophe, the word's end
    (0.78, 0.15, 0.05, 0.01, 0.002, 0.008, 0.0005, 0.0),
    (1.0, 0.0005, 0.0002, 0.0001, 0.1, 0.01, 0.02, 1.0),
    (0.8, 0.2, 0.01, 0.0001, 0.1, 0.01, 0.02, 1.0),
    (0.002, 1.0, 0.01, 0.0001, 0.1, 0.01, 0.02, 1.0),
    (0.003, 0.003, 0.65, 0.0001, 0.06, 0.04, 0.0001, 0.25),
    (0.3, 0.3, 0.3, 0.01, 0.0001, 0.0001, 0.0001, 0.01),
    (0.01, 0.005, 0.1, 0.001, 0.05, 0.002, 0.002, 1.0),
    (0.3, 0.1, 0.5, 0.001, 0.001, 0.01, 0.0001, 0.1),
)
"""Rough odds in English notes. Where a letter follows a letter, the lexicon and the n-gram say if the word goes on."""
_KINDS = (
    string.ascii_lowercase,
    string.ascii_uppercase,
    string.digits,
    '([{<$#"',
    ".,!?:;)]}>%",
    "-/&@+=*_\\^`|~",
    "'",
)
APOSTROPHE, END = 6, 7
KIND = np.array([next(k for k, kind in enumerate(_KINDS) if c in kind) for c in ALPHABET])
FOLDED = np.array([ALPHABET.index(c.lower()) for c in ALPHABET])
_CAPITAL = np.array([ALPHABET.index(c.upper()) for c in ALPHABET])
_APOSTROPHE = ALPHABET.index("'")
_SHAPE_AFTER = np.array([SMALL, INITIAL, DIGIT, OPENING, CLOSING, LINK, OPENING])
_SHARES = dict.fromkeys(string.punctuation, 0.02) | dict.fromkeys(string.digits, 0.1)
_SHARES |= {".": 0.45, ",": 0.35, "-": 0.6, "(": 0.3, '"': 0.3, "$": 0.3, "/": 0.2, ":": 0.08, "'": 1.0}
_COMMONEST = (
    "the of and to a in is it you that I for was on are as with he be at we my me by this have from or not your "
    "so if an our all can will do no up us am"
)
_TO_ALPHABET = bytes(ALPHABET.find(chr(byte)) % 256 for byte in range(256))


class Grammar(NamedTuple):
    """A language as the search takes it. All numbers but the trie's links are log-probabilities."""

    symbol: Ints
    child: Ints
    sibling: Ints
    """A trie of the entries in small letters: each node's character, first child and next sibling, or 0 for none."""
    below: Floats
    ending: Floats
    """Of all the entries that start with the node, and of the one that is the node."""
    trigram: Floats
    """(27, 27, 27)."""
    unlisted: float
    """Of a word being the n-gram's. With `NEVER`, only entries are read."""
    follows: Floats
    share: Floats
    """Of a digit or a mark among its kind."""


class Lexicon:
    """The words or phrases that ink may say, each with how common it is. Build it once and share it.

    Case is free: ink that says "OSLO" is read as the entry "Oslo".
    """

    def __init__(self, entries: Iterable[str] | Mapping[str, float]) -> None:
        if isinstance(entries, str):
            raise TypeError("a lexicon is a list of entries, not one string")
        self._spellings: dict[str, list[str]] = {}
        self._weights: dict[str, float] = {}
        for number, given in enumerate(entries, 1):
            if number > MAX_ENTRIES:
                raise LimitError(f"the lexicon has more than {MAX_ENTRIES:,} entries")
            if len(given) > MAX_ENTRY_LENGTH:
                raise LimitError(f"lexicon entry {number} is longer than {MAX_ENTRY_LENGTH} characters")
            weight = entries[given] if isinstance(entries, Mapping) else 1.0
            if not 0 < weight < 1e100:
                raise TextError(f"lexicon entry {number} needs a weight above zero")
            if key := _plain(given, number).lower():
                self._spellings.setdefault(key, []).append(given.strip())
                self._weights[key] = max(weight, self._weights.get(key, 0.0))
        if not self._weights:
            raise TextError("the lexicon is empty")
        self.grammar = _grammar(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def spell(self, read: str) -> str:
        """The entry that the search has read. Of those that differ only in case or marks, the nearest."""
        entries, read = self._spellings[_plain(read).lower()], read.replace(" ", "")
        return max(entries, key=lambda entry: sum(a == b for a, b in zip(entry, read, strict=False)) - len(entry) / 99)


class English(Lexicon):
    """A word list with a letter trigram for all other words, and with numbers and punctuation."""

    def spell(self, read: str) -> str:
        """As it was read, but with the apostrophe that was set aside like a dot."""
        entries = self._spellings.get(read.lower(), [read])
        at = min(entry.find("'") for entry in entries)
        return f"{read[:at]}'{read[at:]}" if at > 0 and "'" not in read else read


def english_words() -> list[list[str]]:
    """About 40,000 words in three bands, the commonest first."""
    text = gzip.decompress(files(__package__).joinpath("english/words.txt.gz").read_bytes()).decode()
    return [band.split() for band in text.split("\n\n")]


@cache
def english(listed: bool = True) -> English:
    """If not `listed`, the trigram alone: it has learned from the list but favours no word of it."""
    bands = zip(english_words(), (1.0, 0.12, 0.01), strict=True)
    weights = {word: weight * 0.75 ** max(len(word), 4) for words, weight in bands for word in words}
    language = English(weights | dict.fromkeys(_COMMONEST.split(), 4.0))
    grammar = language.grammar._replace(unlisted=float(np.log(UNLISTED)) if listed else 0.0, follows=_log(_FOLLOWS))
    language.grammar = grammar if listed else grammar._replace(child=np.zeros_like(grammar.child))
    return language


def _plain(entry: str, number: int = 0) -> str:
    """The characters that are searched for. A space may be any lift of the pen, and an apostrophe may come late."""
    if entry.isascii() and entry.isalnum():
        return entry
    parts = [stand_in(character) for character in entry]
    if unknown := "".join(c for c, part in zip(entry, parts, strict=True) if part is None):
        raise TextError(f"lexicon entry {number} has characters that cannot be read: {named(unknown)}")
    return "".join(part or "" for part in parts).replace(" ", "").replace("'", "")


def _grammar(weights: dict[str, float]) -> Grammar:
    keys = sorted(weights)
    text = np.frombuffer(("\n\n" + "\n\n".join(keys) + "\n").encode().translate(_TO_ALPHABET), np.uint8)
    chances = np.array([weights[key] for key in keys])
    symbol, child, sibling, below, ending = _trie(text.astype(np.int64), chances / chances.sum())
    letters = np.minimum(text, EDGE).astype(np.int64)
    counts = np.bincount((letters[:-2] * 27 + letters[1:-1]) * 27 + letters[2:], minlength=27**3).reshape(27, 27, 27)
    counts[:, EDGE, EDGE] = 0
    trigram = np.full(27, 1 / 27)
    for seen in (counts.sum(axis=(0, 1)), counts.sum(axis=0), counts):  # each order falls back on the one before
        trigram = (seen + 50 * trigram) / (seen.sum(axis=-1, keepdims=True) + 50)
    trigram = 0.97 * trigram + 0.03 / 27  # names, codes and other languages
    share = np.array([_SHARES.get(c, 1.0) for c in ALPHABET])
    # An entry's digits and marks are no surprise, and its odd capitals only a small one.
    follows = np.ones((len(_FOLLOWS), END + 1))
    follows[:DIGIT, :2] = np.maximum(np.array(_FOLLOWS)[:DIGIT, :2], 0.003)
    follows[:, APOSTROPHE] = 0.02
    logs = [_log(values) for values in (below, ending, trigram, follows, share)]
    return Grammar(symbol, child, sibling, logs[0], logs[1], logs[2], NEVER, logs[3], logs[4])


def _log(chances: ArrayLike) -> Floats:
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(chances), NEVER)


@kernel
def _trie(text: Ints, chances: Floats) -> tuple[Ints, Ints, Ints, Floats, Floats]:
    """From sorted entries with 255 between them, so a node that an entry shares is always the newest child."""
    symbol, child, sibling = np.zeros((3, len(text)), np.int64)
    below, ending = np.zeros(len(text)), np.zeros(len(text))
    node, count, entry = 0, 1, 0
    for character in text:
        if character != 255:
            if child[node] == 0 or symbol[child[node]] != character:
                symbol[count], sibling[count], child[node], count = character, child[node], count, count + 1
            node = child[node]
            below[node] += chances[entry]
        elif node:
            ending[node], node, entry = chances[entry], 0, entry + 1
    return symbol[:count].copy(), child[:count].copy(), sibling[:count].copy(), below[:count], ending[:count]


class Prefix(NamedTuple):
    """All that a grammar needs to know of the word so far."""

    shape: int
    node: int
    """In the trie; -1 once the word has left it."""
    before: int
    last: int
    """The n-gram's two symbols."""
    spelled: float
    """The n-gram's log-probability of the letters since the last mark or digit."""
    settled: float
    """The log-probability of all but those letters."""


@kernel
def empty_prefix() -> Prefix:
    return Prefix(START, 0, EDGE, EDGE, 0.0, 0.0)


@kernel
def _closed(grammar: Grammar, prefix: Prefix) -> float:
    """The log-probability of the word so far, if its letters end here."""
    if prefix.node == 0:
        return prefix.settled if grammar.unlisted > NEVER else NEVER
    spelled = grammar.unlisted + prefix.spelled + grammar.trigram[prefix.before, prefix.last, EDGE]
    return prefix.settled + max(grammar.ending[prefix.node] if prefix.node > 0 else NEVER, spelled)


@kernel
def finished(grammar: Grammar, prefix: Prefix) -> float:
    """The log-probability of exactly this word."""
    return _closed(grammar, prefix) + grammar.follows[prefix.shape, END]


@kernel
def look_ahead(grammar: Grammar, prefix: Prefix, out: Floats) -> None:
    """For each character, the log-probability of a word that starts with the prefix and then has it."""
    follows, trigram = grammar.follows[prefix.shape], grammar.trigram[prefix.before, prefix.last]
    closed = _closed(grammar, prefix) if grammar.unlisted > NEVER else NEVER
    for c in range(len(out)):
        spelled = prefix.settled + grammar.unlisted + prefix.spelled + trigram[min(FOLDED[c], EDGE)]
        out[c] = spelled if KIND[c] <= 1 else closed + grammar.share[c]
    node = grammar.child[prefix.node] if prefix.node >= 0 else 0
    while node:
        for c in (grammar.symbol[node], _CAPITAL[grammar.symbol[node]]):
            out[c] = max(out[c], prefix.settled + grammar.below[node])
        node = grammar.sibling[node]
    if prefix.node > 0:
        out[_APOSTROPHE] = max(out[_APOSTROPHE], prefix.settled + grammar.below[prefix.node])
    for c in range(len(out)):
        out[c] += follows[KIND[c]]


@kernel
def extended(grammar: Grammar, prefix: Prefix, character: int) -> Prefix:
    kind, odds = KIND[character], grammar.follows[prefix.shape, KIND[character]]
    if kind == APOSTROPHE and prefix.node > 0:
        return Prefix(prefix.shape, prefix.node, prefix.before, prefix.last, prefix.spelled, prefix.settled + odds)
    shape = CAPITALS if kind == 1 and INITIAL <= prefix.shape <= CAPITALS else _SHAPE_AFTER[kind]
    if kind > 1 and grammar.unlisted > NEVER:
        return Prefix(shape, 0, EDGE, EDGE, 0.0, _closed(grammar, prefix) + odds + grammar.share[character])
    node = grammar.child[prefix.node] if prefix.node >= 0 else 0
    while node and grammar.symbol[node] != FOLDED[character]:
        node = grammar.sibling[node]
    letter = min(FOLDED[character], EDGE)
    spelled = prefix.spelled + grammar.trigram[prefix.before, prefix.last, letter]
    return Prefix(shape, node if node else -1, prefix.last, letter, spelled, prefix.settled + odds)
