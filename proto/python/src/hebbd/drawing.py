"""A session as an image, for rgb_array rendering."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from .pickles import renaming
from .session import Session
from .values import Floats, Json

Frame = NDArray[np.uint8]

SIDE = 512
_FINE = 2 * SIDE  # drawn larger and then reduced, for smooth lines
_INK, _CRUMB, _RAY, _ROBOT, _GOAL = "#222222", "#e69f00", "#56b4e9", "#0072b2", "#009e73"


class Camera:
    """Draws a session's scene, and then the robot on a copy of that for each frame."""

    __setstate__ = renaming(_params="params")

    def __init__(self, session: Session) -> None:
        found = session.observe(["scene", "params"])
        scene, self.params = found["scene"], found["params"]
        self._radius = self.params["robot_radius"]
        self._ray_angles = scene["robot"]["ray_angles"] if "robot" in scene else []
        self._background = Image.new("RGB", (_FINE, _FINE), "white")
        if "walls" in scene:
            self._draw_walls(scene)
        if "fields" in scene:
            self._draw_fields(scene)

    def frame(self, session: Session) -> Frame:
        found = session.observe(["pose", "sensors"])
        pose, ranges = found["pose"], found["sensors"].get("ranges", [])
        image = self._background.copy()
        pen = ImageDraw.Draw(image)
        for angle, length in zip(self._ray_angles, ranges, strict=True):
            pen.line(self._radial_line(pose, angle, length), _RAY, 2)
        radius = max(self._radius, 6 / self._scale)
        self._disc(pen, pose["x"], pose["y"], radius, _ROBOT)
        pen.line(self._radial_line(pose, 0, 2 * radius), _INK, 4)
        return np.array(image.reduce(_FINE // SIDE))

    def _fit(self, corners: Floats, margin: float) -> None:
        low, high = corners.min(axis=0), corners.max(axis=0)
        self._centre = (low + high) / 2
        self._scale = _FINE / (float((high - low).max()) * (1 + margin))

    def _to_pixels(self, x: float, y: float) -> tuple[float, float]:
        across, up = (np.array([x, y]) - self._centre) * self._scale
        return _FINE / 2 + float(across), _FINE / 2 - float(up)

    def _radial_line(self, pose: Json, angle: float, length: float) -> list[tuple[float, float]]:
        x, y, heading = pose["x"], pose["y"], pose["heading"] + angle
        tip = self._to_pixels(x + length * math.cos(heading), y + length * math.sin(heading))
        return [self._to_pixels(x, y), tip]

    def _disc(self, pen: ImageDraw.ImageDraw, x: float, y: float, radius: float, ink: str) -> None:
        pen.ellipse(
            [self._to_pixels(x - radius, y + radius), self._to_pixels(x + radius, y - radius)], ink
        )

    def _draw_walls(self, scene: Json) -> None:
        walls = np.reshape(scene["walls"], (-1, 2))
        crumbs = np.reshape(scene.get("crumbs", []), (-1, 2))
        places = [[scene[name]["x"], scene[name]["y"]] for name in scene.keys() & {"start", "goal"}]
        reach = self._radius if len(walls) else self.params["ray_length"]
        self._fit(
            np.vstack([walls, crumbs, np.add(places, reach), np.subtract(places, reach)]), 0.05
        )
        pen = ImageDraw.Draw(self._background)
        if "goal" in scene:
            self._disc(pen, **scene["goal"], ink=_GOAL)
        for x, y in crumbs:
            self._disc(pen, x, y, 4 / self._scale, _CRUMB)
        for x1, y1, x2, y2 in scene["walls"]:
            pen.line([self._to_pixels(x1, y1), self._to_pixels(x2, y2)], _INK, 4)

    def _draw_fields(self, scene: Json) -> None:
        fields = scene["fields"]
        corners = [[fields["left"], fields["bottom"]], [fields["right"], fields["top"]]]
        self._fit(np.array(corners), 0)
        sound = fields["sound"][::-1]
        loudness = (sound - sound.min()) / (np.ptp(sound) or 1)
        shades = 255 - loudness[..., None] * np.array([25, 96, 255])
        self._background = Image.fromarray(shades.astype(np.uint8)).resize((_FINE, _FINE))
        pen = ImageDraw.Draw(self._background)
        for source in "lamp", "speaker":
            self._disc(pen, **scene[source], radius=scene["goal_radius"], ink=_GOAL)
