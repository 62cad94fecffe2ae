"""LanceDB, imported without its REST client.

LanceDB needs a few models from a generated package whose `__init__` also builds a client for a catalogue service that
we never call. That is over a third of the time of every command that writes.
"""

from sidecar.model.loading import defer, validators_on_first_use

__all__ = ["lancedb"]
REST_CLIENT = "lance_namespace_urllib3_client"

defer(REST_CLIENT)

with validators_on_first_use():
    import lancedb
