"""Projects, the snapshot that a request reads, changes, record files, standing and lineage."""
