"""The ledger as tables, JSON and pages."""
