"""The first format."""

from alembic import op
from sqlalchemy import BigInteger, Column, Integer, LargeBinary, String

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table("root", Column("sealed", LargeBinary, nullable=False))
    op.create_table(
        "owners",
        Column("serial", Integer, primary_key=True),
        Column("handle", String, nullable=False, unique=True),
        Column("wrapped_key", LargeBinary, nullable=False),
    )
    op.create_table(
        "records",
        Column("name", String, primary_key=True),
        Column("kind", String, nullable=False),
        Column("owner", String),
        Column("rank", BigInteger, nullable=False),
        Column("written", BigInteger, nullable=False),
        Column("service_time", BigInteger),
        Column("sealed", LargeBinary, nullable=False),
    )
    op.create_index("records_by_owner", "records", ["owner", "kind", "rank"])
    op.create_index("records_by_kind", "records", ["kind", "rank"])
    op.create_index("records_by_age", "records", ["service_time"])
    number = BigInteger().with_variant(Integer, "sqlite")
    op.create_table(
        "audit",
        Column("number", number, primary_key=True, autoincrement=False),
        Column("at_ms", BigInteger, nullable=False),
        Column("action", String, nullable=False),
        Column("owner", String),
        Column("sealed", LargeBinary, nullable=False),
        Column("mac", LargeBinary, nullable=False),
    )
    op.create_index("audit_by_owner", "audit", ["owner", "number"])
