"""Seeded synthetic claims, for the samples, tests and benchmarks. No real person or claim is in them."""

from claimdash.synthetic.amounts import contest, write_contest
from claimdash.synthetic.motor import motor_claims

__all__ = ["contest", "motor_claims", "write_contest"]
