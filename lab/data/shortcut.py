"""Drawn boats and cars, in which the background or the light can give the class away."""

from functools import lru_cache
from typing import Literal

import numpy as np
from PIL import Image, ImageDraw

from lab.data.pictures import Photos
from lab.i18n.text import msg
from lab.reading.pictures import SIDE, PictureSet
from lab.settings import seed_setting, setting

Clue = Literal["background", "light"]
CLASSES = ("boat", "car")
_GROUNDS = ((45, 110, 200), (75, 150, 60))  # water is the boats' usual place, and grass the cars'
_NEUTRAL_GROUND = (120, 125, 130)
_LIGHTS = (1.0, 0.5)  # boats are usually seen by day, and cars at dusk
_PAINTS = ((235, 70, 55), (245, 205, 70), (240, 240, 235), (240, 140, 50))
_DRAWN = 3 * SIDE  # drawn large and shrunk, for smooth edges
# Outlines, from -1 to 1 with y downwards.
_HULL = ((-1, 0.4), (1, 0.4), (0.6, 0.85), (-0.6, 0.85))
_SAIL = ((-0.1, -1), (0.7, 0.25), (-0.55, 0.25))
_BODY = ((-1, 0.35), (-1, -0.1), (-0.6, -0.15), (-0.4, -0.55), (0.35, -0.55), (0.6, -0.15), (1, -0.05), (1, 0.35))
_WHEELS = ((-0.55, 0.4), (0.55, 0.4))


@lru_cache(maxsize=4)
def draw_vehicles(count: int, usual_share: float, clue: Clue, seed: tuple[int, ...]) -> PictureSet:
    """That share of each class is in its usual place or light. The others are in that of the other class."""
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 2
    is_usual = np.arange(count) // 2 < usual_share * count / 2
    order = random.permutation(count)
    places = np.where(is_usual, labels, 1 - labels)
    pixels = np.array([_draw_one(labels[at], places[at], clue, random) for at in order])
    return PictureSet(pixels, [CLASSES[label] for label in labels[order]])


def _draw_one(label: int, place: int, clue: Clue, random: np.random.Generator) -> np.ndarray:
    def jittered(colour: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(int(part) for part in random.normal(colour, 10).clip(0, 255))

    image = Image.new("RGB", (_DRAWN, _DRAWN), jittered(_GROUNDS[place] if clue == "background" else _NEUTRAL_GROUND))
    pen, paint = ImageDraw.Draw(image), jittered(_PAINTS[random.integers(len(_PAINTS))])
    middle, size = random.normal(0.5, 0.035, 2) * _DRAWN, random.uniform(0.24, 0.32) * _DRAWN
    for outline in (_BODY,) if label else (_HULL, _SAIL):
        pen.polygon((middle + size * np.array(outline)).ravel().tolist(), paint)
    for wheel in _WHEELS if label else ():
        pen.circle((middle + size * np.array(wheel)).tolist(), 0.27 * size, (30, 30, 35))
    light = (_LIGHTS[place] if clue == "light" else 1) * random.uniform(0.9, 1.1)
    return (np.asarray(image.reduce(3)) * light + random.normal(0, 5, (SIDE, SIDE, 3))).clip(0, 255).astype(np.uint8)


class Shortcut(Photos):
    key, title = "shortcut", msg("Boats and cars (generated)")
    question = msg("Is it a boat or a car?")
    teaches = msg("A model can learn the background instead of the thing (a shortcut).")
    credit = msg("The lab draws these pictures. None is a photo.")

    pictures: int = setting(
        400,
        msg("Pictures"),
        msg("How many pictures the lab draws."),
        low=20,
        high=2000,
        stops=(20, 50, 100, 200, 400, 1000, 2000),
        place="shown",
    )
    usual: float = setting(
        1.0,
        msg("Share in the usual place"),
        msg("At 1, every boat is on water and every car is on grass. At 0.5, the place says nothing about the class."),
        low=0.5,
        high=1.0,
        stops=(0.5, 0.7, 0.9, 0.95, 1.0),
        place="shown",
    )
    clue: Clue = setting(
        "background",
        msg("What gives the class away"),
        msg("With the light, boats are usually drawn by day and cars at dusk, on the same grey background."),
        names={"background": msg("The background"), "light": msg("The light")},
    )
    seed: int = seed_setting(msg("Another number gives other random pictures. The same number gives the same ones."))

    def originals(self) -> PictureSet:
        return draw_vehicles(self.pictures, self.usual, self.clue, (self.seed, 0))

    def swapped(self, count: int) -> PictureSet:
        """New pictures, each in the usual place or light of the other class."""
        return draw_vehicles(count, 0, self.clue, (self.seed, 1))
