"""`Chart`, under the name that the manual gives it."""

from claimdash.plotting.chart import Chart

__all__ = ["Chart"]
