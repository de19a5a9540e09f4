"""The same as `faultreel new`."""

import sys

from faultreel.cli.main import main

if __name__ == "__main__":
    sys.argv.insert(1, "new")
    main()
