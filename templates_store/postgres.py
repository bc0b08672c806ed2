"""A store on PostgreSQL, shared by many counters."""

from sqlalchemy import Connection, create_engine, exc, make_url

from templates_store.database import PATIENCE_SECONDS, Database
from templates_store.errors import StoreError

_WRITE_LOCK = int.from_bytes(b"kiosk")
_SESSION = (
    f"-c lock_timeout={PATIENCE_SECONDS}s -c synchronous_commit=on"
    # A counter that hangs while it holds the write lock must not stop the others for long.
    " -c idle_in_transaction_session_timeout=30s"
)


class PostgresDatabase(Database):
    def __init__(self, url: str) -> None:
        try:
            address = make_url(url)
        except (exc.ArgumentError, ValueError):
            address = None
        if address is None or address.get_backend_name() not in ("postgresql", "postgres"):
            raise StoreError("the store's URL must look like postgresql://user@host/database")
        try:
            engine = create_engine(
                address.set(drivername="postgresql+psycopg"),
                pool_pre_ping=True,
                pool_timeout=PATIENCE_SECONDS,
                hide_parameters=True,
                connect_args={"connect_timeout": 3, "tcp_user_timeout": 5000, "options": _SESSION},
            )
        except ImportError:
            raise StoreError("PostgreSQL needs the extra: signature-kiosk[postgres]") from None
        super().__init__(engine, address.set(query={}).render_as_string(hide_password=True))

    def now(self, connection: Connection) -> float:
        clock = connection.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())")
        return float(clock.scalar_one())

    def scrub(self) -> None:
        with self._connection() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.exec_driver_sql("VACUUM FULL owners")

    def faults(self, connection: Connection) -> list[str]:
        return []  # the server raises on a damaged page as it reads it

    def _begin(self, connection: Connection, *, write: bool) -> None:
        connection.exec_driver_sql(
            f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
            if write
            else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        )
