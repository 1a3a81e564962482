from pathlib import Path

from proofs_check.cli import main


def test_a_lock_from_the_first_release_still_agrees(capsys):
    assert main(["--file", str(Path(__file__).with_name("ledger") / "claims.py")]) == 0
    assert "All agree with the lock" in capsys.readouterr().out
