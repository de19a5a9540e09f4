import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from faultreel.errors import BadInput
from faultreel.load.generator import LoadGenerator
from faultreel.spec.scenario import Load
from support.mini_shop import LOCUSTFILE

pytestmark = pytest.mark.live


def paths_sent(folder, load, seed):
    """Load a server that answers nothing until every arrival of two seconds has come."""
    paths, all_came = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            if len(paths) == 2 * load.rate:
                all_came.set()
            all_came.wait(30)
            self.send_error(404)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    (folder / "locustfile.py").write_text(LOCUSTFILE)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket.listen(128)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        generator = LoadGenerator(folder / "locustfile.py", lambda _: None)
        generator.wait_until_ready()
        generator.begin(f"http://127.0.0.1:{server.server_port}", load, seconds=2, seed=seed)
        all_came.wait(30)
        generator.stop()
        server.shutdown()
    assert generator.pace.sent == generator.pace.planned == len(paths)
    return sorted(paths)


def test_a_stalled_server_gets_the_whole_load_and_a_seed_repeats_it(tmp_path):
    first, again, other = (paths_sent(tmp_path, Load(rate=20), seed) for seed in (1, 1, 2))
    assert Counter(path.split("?")[0] for path in first) == {"/cart": 30, "/cart/items": 10}
    assert first == again != other


def test_weights_override_the_locustfile(tmp_path):
    assert set(paths_sent(tmp_path, Load(rate=5, weights={"view": 0}), 1)) == {"/cart/items"}


def test_a_broken_locustfile_is_named(tmp_path):
    (tmp_path / "locustfile.py").write_text("import no_such_module\n")
    generator = LoadGenerator(tmp_path / "locustfile.py", lambda _: None)
    with pytest.raises(BadInput, match=r"no_such_module.*Fix locustfile\.py"):
        generator.wait_until_ready()
    generator.stop()


def test_a_weight_for_an_unknown_task_is_named(tmp_path):
    (tmp_path / "locustfile.py").write_text(LOCUSTFILE)
    generator = LoadGenerator(tmp_path / "locustfile.py", lambda _: None)
    generator.wait_until_ready()
    generator.begin("http://127.0.0.1:1", Load(weights={"veiw": 1}), seconds=1, seed=1)
    while generator.is_running:
        time.sleep(0.05)
    with pytest.raises(BadInput, match=r"no task 'veiw'; use one of .*view"):
        generator.check()
    generator.stop()
