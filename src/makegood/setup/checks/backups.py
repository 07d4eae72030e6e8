"""Whether `makegood backup` would work, before the day that it has to."""

from makegood.config.settings import Config
from makegood.recovery.archive import RecoveryError
from makegood.setup.findings import Finding, ok, warning


def check_backups(config: Config) -> list[Finding]:
    if config.database_url is None:
        return []
    from makegood.recovery.postgres import PostgresServer  # its driver is slow to import

    try:
        PostgresServer(config.database_url.get_secret_value()).check_programs()
    except RecoveryError as error:
        return [warning("backups", "`makegood backup` and `restore` cannot run here", str(error))]
    return [ok("backups", "PostgreSQL's programs are here, and pg_dump is no older than the server")]
