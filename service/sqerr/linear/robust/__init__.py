"""Fits that a few wild points cannot drag away."""

from typing import Literal

Method = Literal["mm", "huber", "theil_sen", "ransac"]
