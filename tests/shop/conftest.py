import sys

from faultreel.paths import BUNDLED

sys.path.insert(0, str(BUNDLED / "shop"))
