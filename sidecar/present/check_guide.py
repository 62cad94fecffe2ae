"""How to write good checks."""

from sidecar.present.check_reference import CHECK_REFERENCE

CHECK_GUIDE = CHECK_REFERENCE
