"""A dataset as the source of a VTK pipeline. paraview/tuff_reader.py shows it to ParaView."""

from .reader import DatasetReader

__all__ = ["DatasetReader"]
