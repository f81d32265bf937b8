"""The admin addresses that `trialtree serve` prints, which it must know without loading Flask."""

from trialtree.app.accounts.store import has_accounts
from trialtree.app.lab import Lab

ADMIN = "/admin"


def first_account_path(lab: Lab) -> str | None:
    """The one-time link that creates the first account, while there is none."""
    with lab.database.read() as connection:
        return None if has_accounts(connection) else f"{ADMIN}/setup/{lab.secrets['setup']}"
