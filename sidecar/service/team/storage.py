"""Choosing where a team server keeps what its replicas share."""

from sidecar.disk.home import Home
from sidecar.model.errors import StoreError
from sidecar.store.coordination import Coordination as Coordination
from sidecar.store.coordination import Embedded


def coordination(home: Home, database: str = "", storage: str = "") -> Coordination:
    """PostgreSQL and S3 where a database is named, and otherwise the home folder."""
    if not database:
        if storage:
            raise StoreError("Tables on S3 need PostgreSQL for their locks. Give --database as well.")
        return Embedded(home)
    try:
        from sidecar.store.cluster import Cluster
    except ModuleNotFoundError as error:
        raise StoreError(f"Replicas need {error.name}. Install decision-sidecar[cluster].") from None
    return Cluster(database, storage)
