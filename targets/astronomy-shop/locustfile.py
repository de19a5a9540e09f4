"""The bundled shop's shoppers: both shops have the same storefront API."""

from runpy import run_path

from faultreel.paths import BUNDLED

Shopper = run_path(str(BUNDLED / "shop" / "locustfile.py"))["Shopper"]
