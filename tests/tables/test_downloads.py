import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mlecore.errors import DataError
from mlecore.tables.downloads import SIZE_LIMIT, download

BODIES = {"/table": b"plot,count\n1,4\n2,6\n", "/large": b"1\n" * SIZE_LIMIT, "/cut": b"plot,count\n1,4\n"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/slow":
            self.server.finished.wait(5)
        elif self.path in BODIES:
            self.send_response(200)
            self.send_header("Content-Length", str(len(BODIES[self.path]) + (self.path == "/cut")))
            self.end_headers()
            self.wfile.write(BODIES[self.path])
        elif self.path != "/hang-up":
            self.send_error(404)


@pytest.fixture(scope="module")
def address():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        server.finished = threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.finished.set()
        server.shutdown()


def test_a_table_arrives(address):
    assert download(f"{address}/table").to_dict("list") == {"plot": [1, 2], "count": [4, 6]}


@pytest.mark.parametrize(
    ("path", "cause"), [("gone", "error 404"), ("large", "far larger"), ("cut", "offline"), ("hang-up", "offline")]
)
def test_failures_get_a_plain_message(address, path, cause):
    with pytest.raises(DataError, match=cause):
        download(f"{address}/{path}")


def test_a_silent_server_is_given_up_on(address):
    with pytest.raises(DataError, match=r"more than 0\.2 seconds"):
        download(f"{address}/slow", time_limit=0.2)
