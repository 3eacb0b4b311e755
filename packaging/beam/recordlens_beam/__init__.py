"""Apache Beam transforms that run RecordLens's commands on many machines."""

from recordlens_beam.transforms import Audit, Export, RlensError, Settings, Stats, Suspects

__all__ = ["Audit", "Export", "RlensError", "Settings", "Stats", "Suspects"]
