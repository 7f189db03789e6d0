"""Write a line of text by setting samples side by side, as one writer would.

All lengths are fractions of a digit's height.
"""

import re
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from nn.engine.arrays import Array
from nn.synthesis import pick
from nn.synthesis.curves import spline
from nn.synthesis.lines.samples import Samples, to_points
from nn.synthesis.text import BARE_ONE, DOODLE, RAISED, STRUCK

OPERATORS = "+-=/÷×"
BARE_STEM_WIDTH = 0.15  # A narrower 1 has no flag or foot to be recognised by.
MAX_CHARACTER_GAP = 1.35  # Characters that are further apart always have a space between them.


class Style(NamedTuple):
    """How a line is written. The defaults are those of an ordinary hand."""

    unevenness: float = 1  # scales everything that varies from one character to the next
    log_widening: float = 0.03
    slant: tuple[float, float] = (0.1, 0.16)  # its mean and its standard deviation
    max_waviness: float = 0.035
    small_zeros_chance: float = 0.25
    crowding_chance: float = 0.18
    ligatures_chance: float = 0.06


ORDINARY = Style()
STEADY = Style(unevenness=0.2)  # as with a careful mouse
HASTY = Style(
    log_widening=0.2,
    slant=(0.25, 0.25),
    max_waviness=0.045,
    small_zeros_chance=0.5,
    crowding_chance=0.55,
    ligatures_chance=0.45,
)


def random_style(is_photo: bool, rng: Generator) -> Style:
    """Return a style for a line. Writing on paper is usually hastier than writing on a screen."""
    if is_photo and rng.random() < 0.8:
        return HASTY
    return STEADY if rng.random() < 0.14 else ORDINARY


def write_line(
    text: str, samples: Samples, style: Style, rng: Generator
) -> tuple[list[Array], list[Array]]:
    """Return the points of each character but the spaces, and those of any other strokes."""
    characters = lay_out(text, choose_samples(text, samples, style, rng), style, rng)
    ligatures = random_ligatures(text.replace(" ", ""), characters, style, rng)
    for run in re.finditer(f"{STRUCK}+", text.replace(" ", "")):
        struck = np.concatenate(characters[run.start() : run.end()])
        ligatures.append(strike_out(struck, len(run[0]), rng))

    slant = rng.normal(*style.slant) * style.unevenness**0.5
    slope = rng.normal(-0.005, 0.015 + 0.12 / (len(text) + 1))  # Only long lines are deskewed.
    shear = np.array([[1, slope], [-slant * (text != DOODLE), 1]])
    waves, phases = rng.normal(0, 3.2, (2, 4)), rng.uniform(0, 2 * np.pi, 4)
    amplitudes = rng.normal(0, rng.uniform(0.01, style.max_waviness) * style.unevenness, (4, 2))

    def warp(points: Array) -> Array:
        return (points + np.sin((points @ waves + phases).astype(np.float32)) @ amplitudes) @ shear

    return list(map(warp, characters)), list(map(warp, ligatures))


def choose_samples(text: str, samples: Samples, style: Style, rng: Generator) -> list[Array]:
    """Return a sample for each character. A repeated character often gets the same one again."""
    writer, letters = pick(samples.writers, rng), pick(samples.alphabets, rng)
    # A hand that is listed several times is picked that much more often.
    hands = pick(([writer], [samples.anonymous], [writer, samples.anonymous]), rng)
    hands = hands * (6 // len(hands)) + [samples.synthetic] * 2
    hands += [samples.hasty] * (6 if style is HASTY else 1)
    hands += [pick(samples.scripts, rng)] * pick((0, 2, 2, 8), rng)
    if style is STEADY:
        hands = [pick(samples.displays, rng) if rng.random() < 0.3 else samples.steady]
    last_used: dict[str, Array] = {" ": np.zeros((1, 2))}
    if style is not STEADY and rng.random() < 0.2:
        text = text.replace("1", BARE_ONE)
    shapes = []
    for character in text:
        if character in (STRUCK, RAISED):  # Raised zeros are left out: on a cheque, they count.
            character = pick("123456789", rng)
        # A writer keeps to one form of 1, which tells that a bare stroke beside it is a sign.
        if character not in last_used or rng.random() < {" ": 0, "1": 0.1}.get(character, 0.4):
            hand = letters if character.isalpha() else pick(hands, rng)
            last_used[character] = pick(hand.get(character) or samples.synthetic[DOODLE], rng)
        shapes.append(last_used[character])
    return shapes


def random_sizes(text: str, spread: float, style: Style, rng: Generator) -> Array:
    """Return the size of each character. Writing may shrink along a line, and zeros be small."""
    count = len(text)
    sizes = np.exp(rng.normal(0, spread, count))
    sizes[1:] *= np.linspace(1, rng.uniform(0.65, 1) if rng.random() < 0.25 else 1, count)[1:]
    if rng.random() < style.small_zeros_chance:
        sizes[[c == "0" for c in text]] *= rng.uniform(0.48, 0.9)
    if rng.random() < 0.2:  # Some people write their brackets far larger than their digits.
        sizes[[c in "()" for c in text]] *= rng.uniform(1, 1.5)
    if rng.random() < 0.15:  # A bare 1 may tower over its neighbours, as a slash does.
        sizes[[c == "1" for c in text]] *= rng.uniform(1, 1.35)
    return sizes


def lay_out(text: str, shapes: list[Array], style: Style, rng: Generator) -> list[Array]:
    """Return each character but the spaces at its own size and slant, in its place on the line."""
    count, unevenness = len(text), style.unevenness
    spread = rng.uniform(0.03, 0.17) * unevenness
    sizes = random_sizes(text, spread, style, rng)
    widening = np.exp(rng.normal(style.log_widening, 0.24) + rng.normal(0, 0.14, count))
    slants, tilts = unevenness * rng.normal(0, (0.08, 0.06), (count, 2)).T
    drops = rng.normal(0, spread / 2.5, count) + rng.normal(0, 0.025 * unevenness, count).cumsum()
    is_crowded = rng.random() < style.crowding_chance
    usual_gap = rng.uniform(-0.08, 0.12) if is_crowded else 0.08 + 0.75 * rng.random() ** 2.2
    if text.isdigit() and rng.random() < 0.03:  # Loose digits are one number if they are even.
        usual_gap = rng.uniform(0.8, 1.2)
    gaps = usual_gap + rng.laplace(0, 0.04 * unevenness + 0.2 * min(abs(usual_gap), 0.5), count)
    operator_gap = rng.uniform(0, 0.95) * (rng.random() < 0.75)
    anchor = rng.uniform(0.5, 1)  # the height at which characters of different sizes line up
    raised_size, raised_foot = rng.uniform((0.38, 0), (0.68, 0.42))

    widths = [np.ptp(p[:, 0]) if c == "1" else 1 for c, p in zip(text, shapes, strict=True)]
    characters, right = [], 0.0
    for index, (character, points) in enumerate(zip(text, shapes, strict=True)):
        if character == " ":
            right += space_width(text[:index], text[index + 1 :], usual_gap, rng)
            continue
        size = sizes[index] * (rng.uniform(1.1, 1.6) if rng.random() < 0.05 else 1)
        linear = [[size * widening[index], size * tilts[index]], [size * slants[index], size]]
        if character == RAISED:
            points = (points - (0, 1)) * raised_size + (0, raised_foot)
        points = (points - (0, anchor)) @ linear
        pair, gap = slice(max(index - 1, 0), index + 1), min(gaps[index], MAX_CHARACTER_GAP)
        if any(c in OPERATORS for c in text[pair]):
            gap = min(max(gap, 0.02) + operator_gap * rng.uniform(0.4, 1.2), MAX_CHARACTER_GAP)
        elif style is STEADY or min(widths[pair]) < BARE_STEM_WIDTH:
            gap = max(gap, rng.uniform(0.14, 0.3))  # A bare stem would vanish into its neighbour.
        elif not text[pair].isdigit():
            gap = max(gap, rng.uniform(0.03, 0.2) + rng.uniform(0, operator_gap / 2))
        points += right + gap - points[:, 0].min(), drops[index] + anchor
        right = max(points[:, 0].max(), right + 0.15)
        characters.append(points)
    return characters


def space_width(before: str, after: str, usual_gap: float, rng: Generator) -> float:
    """Return how much the space between two texts adds to the usual gap."""
    if before[-1] in OPERATORS or after[0] in OPERATORS:
        return rng.uniform(MAX_CHARACTER_GAP - 0.1, 2)
    # A lone digit shows no usual gap of its own, so it needs more room to stand apart.
    is_beside_one = 1 in (len(before.split()[-1]), len(after.split()[0]))
    return (0.75 if is_beside_one else 0.36) + 0.5 * max(usual_gap, 0) + 1.2 * rng.random() ** 1.7


def random_ligatures(
    text: str, characters: list[Array], style: Style, rng: Generator
) -> list[Array]:
    """Return the strokes that join some characters, where the writer did not lift the pen."""
    ligatures, tendency = [], rng.uniform(0.3, 1) * (rng.random() < style.ligatures_chance)
    is_low = rng.random() < 0.25
    for index in range(1, len(text)):
        pair = text[index - 1 : index + 1]
        chance = 1 if pair == "00" else 0.6 if pair[0] in "05" or pair.isalpha() else 0.2
        if pair.isalnum() and rng.random() < tendency * chance:
            before, after = characters[index - 1 : index + 1]
            ligatures.append(ligature(pair[0], before, after, is_low, rng))
    return ligatures


def strike_out(points: Array, count: int, rng: Generator) -> Array:
    """Return the lines, the cross or the scribble that cancel `count` characters."""
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    kind = pick((*["line"] * 4, "lines", "cross", "scribble", "scribble")[4 * (count == 1) :], rng)
    if kind == "scribble":
        turns = int(rng.integers(4, 9)) * (count + 1)
        zigzag = np.column_stack([np.linspace(0, 1, turns), np.arange(turns) % 2 * 0.9 + 0.05])
        strokes = [
            rng.normal(zigzag if rng.random() < 0.7 else zigzag[:7, ::-1] * (1, turns / 7), 0.06)
        ]
    elif kind == "cross":
        strokes = list(rng.normal([[(0, 0), (1, 1)], [(0, 1), (1, 0)]], 0.08))
    else:
        levels = [0.52] if kind == "line" else np.linspace(0.35, 0.65, pick((2, 3), rng))
        strokes = [rng.normal([(-0.08, y + 0.04), (1.08, y - 0.04)], (0.05, 0.09)) for y in levels]
    size = max(right - left, 0.45), bottom - top
    return to_points(
        (stroke - 0.5) * size + ((left + right) / 2, (top + bottom) / 2) for stroke in strokes
    )


def ligature(character: str, before: Array, after: Array, is_low: bool, rng: Generator) -> Array:
    """Return the pen's trail from `character` to the next one, along their feet if `is_low`."""
    # The pen leaves a 0 near its top, a 4 in its middle, and a 2 at its foot.
    exit_height = 1.5 if character in "05869" else 0 if character in "47" else -1.5
    exit_height, entry_depth = (-1.5, 1) if is_low else (exit_height, -1)
    start = before[np.argmax(before @ (1, -exit_height))]
    end = after[np.argmax(after @ (rng.uniform(-0.8, 0.3), entry_depth))]
    middle = (start + end) / 2 + (0, rng.normal(0.03, 0.05))
    return to_points([spline(np.array([start, middle, end]))])
