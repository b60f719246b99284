"""Pickles of sessions and groups from release 0.2.0 look for their StepLog here."""

from .step_log import StepLog

Ledger = StepLog
