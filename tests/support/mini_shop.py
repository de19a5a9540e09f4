"""Four of the bundled shop's entities as a target of their own: the real code, and quick to start."""

import shutil

from faultreel.paths import BUNDLED

ENTITIES = ("cart", "config", "postgres", "valkey-cart")

LOCUSTFILE = """\
import random
from locust import FastHttpUser, task

class Shopper(FastHttpUser):
    @task(3)
    def view(self):
        self.client.get(f"/cart?userId={random.randrange(10**6)}", name="view")

    @task
    def add(self):
        self.client.post("/cart/items", json={"userId": "u", "item": {"productId": "p", "quantity": 1}}, name="add")
"""

TARGET = """\
name: mini
source: source
front_door: {entity: cart}
rate: 30
flags: {entity: config, harmless: [{name: bulk-quantity, service: cart, value: 5}]}
alerts: [{name: CartErrors, entity: cart, signal: error_rate, above: 10%, for: 1s, window: 2s}]
"""

PATCH = """\
From: team-cart
Subject: Keep carts for two hours

diff --git a/services/cart.py b/services/cart.py
--- a/services/cart.py
+++ b/services/cart.py
@@ -11,3 +11,3 @@
 
-CART_TTL_SECONDS = 3600
+CART_TTL_SECONDS = 7200
 
"""  # noqa: W293


def write_mini_shop(folder):
    """Writes target.yaml, its source and a harmless change.patch, and returns the target file."""
    shutil.copytree(BUNDLED / "shop", folder / "source", ignore=shutil.ignore_patterns("__pycache__"))
    for path in (folder / "source/deploy").glob("*.yaml"):
        if path.stem not in ENTITIES:
            path.unlink()
    (folder / "source/locustfile.py").write_text(LOCUSTFILE)
    (folder / "change.patch").write_text(PATCH)
    (folder / "target.yaml").write_text(TARGET)
    return folder / "target.yaml"
