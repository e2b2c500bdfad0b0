"""The lines that a person copies, and the order that teaches the most of their hand soonest."""

import string
from collections import Counter
from collections.abc import Collection, Mapping

PROMPTS = (
    "Quick foxes jump over the wall.",
    "A lazy dog naps by the gate.",
    "We packed five dozen jam jars,",
    "six quilts and a big yellow box.",
    "Why did Max quit his jazz band?",
    "Bring 24 eggs and 19 ripe figs.",
    "Call Vicky at 6:30 on Friday.",
    "The 57 bus leaves at 8 o'clock.",
    "Zoe enjoys a quiet, foggy walk.",
    "Just look at that frozen lake!",
    "Uncle Ben fixed my bike (twice).",
    "Kate & Liam moved to New York.",
    "Dear Olga, thank you very much.",
    'Ivy said, "Pay me next week."',
    "Rooms 105-148 have a sea view.",
    "Every square puzzle has a key;",
    "Good judges weigh each word.",
    "Xavier bought plums for $7.96.",
    "Please squeeze half a lemon.",
    "Happy birthday, with all my love",
    "Snow fell softly on 23/02.",
    "Our taxi was 45 minutes late.",
    "Mix the flour, milk and sugar.",
    "Do you have any better ideas?",
    "I think it will be sunny soon.",
    "Nobody expected such good news.",
    "Thanks for your kind letter.",
    "We hope to see you in June.",
    "Prices fell by 30% in 1986.",
    "Long journeys begin at home.",
    "She's asking quite a few people.",
    "Both clocks run a little slow.",
    "Many amazing things grow here.",
    "Come back for coffee at 7:15!",
)
"""At most 32 characters each, which is what fits across a small tablet in an ordinary hand."""

TOTAL_WORDS = sum(len(prompt.split()) for prompt in PROMPTS)
ENOUGH_WORDS = 30

_LETTERS = {prompt: Counter(prompt.replace(" ", "")) for prompt in PROMPTS}
_OFFERED = sum(_LETTERS.values(), Counter())
_KINDS = (
    # The characters, the examples of each to aim for, and what its first example is worth.
    (string.ascii_lowercase, 6, 1.0),
    (string.ascii_uppercase, 1, 0.1),
    (string.digits, 2, 0.1),
    (string.punctuation, 1, 0.05),
)
GOALS = {character: goal for characters, goal, _ in _KINDS for character in characters if _OFFERED[character]}
_WORTH = {character: worth for characters, _, worth in _KINDS for character in characters}


def remaining(written: Collection[str], counts: Mapping[str, int]) -> list[str]:
    """The prompts not yet written, each the best use of the person's time if they write those before it."""
    left = [prompt for prompt in PROMPTS if prompt not in written]
    have = Counter(counts)
    order = []
    while left:
        # A first line is written on a strange pad, so it is a plain one.
        order.append(best := max(left, key=lambda prompt: _gain(prompt, have)) if have.total() else left[0])
        left.remove(best)
        have.update(_LETTERS[best])
    return order


def _gain(prompt: str, have: Mapping[str, int]) -> float:
    """For each word. The nth example of a character is worth 1/n² of the first, so gaps are filled first."""
    gain = sum(_WORTH[c] / (have[c] + n + 1) ** 2 for c, more in _LETTERS[prompt].items() for n in range(more))
    return gain / len(prompt.split())
