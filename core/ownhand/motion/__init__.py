"""The pen's speed and pressure along a path (Wang et al. §4.1)."""

from ownhand.motion.fitting import fit_motion, fit_population, signal_to_noise
from ownhand.motion.profile import Motion
from ownhand.motion.timing import animate

__all__ = ["Motion", "animate", "fit_motion", "fit_population", "signal_to_noise"]
