import os

from faultreel.capture.spool import Spool
from faultreel.runtimes.local.observer import Observer
from faultreel.runtimes.local.replica import Replica
from faultreel.runtimes.local.spawner import Child
from faultreel.spec.settings import Settings


def test_output_is_kept_once_in_whole_lines_even_after_a_very_long_one(tmp_path):
    output, spool = tmp_path / "output", Spool(tmp_path / "spool")
    output.write_text(f"first\n\n{'x' * 70_000}\nlast\nunfinished")
    replica = Replica("cart", "cart-1", "", Settings(module="cart"), 0, Child(os.getpid(), output))
    observer = Observer(spool, {})
    for _ in range(5):
        observer.read_output(replica)
    first, *long, last = (row["body"] for _, rows in spool.rows() for row in rows)
    assert (first, "".join(long), last) == ("first", "x" * 70_000, "last")
