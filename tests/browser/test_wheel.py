"""Installed from a wheel, far from the checkout, `likelihood-lab` serves every page with its data and theme."""

import subprocess
import sys

from mlecore.ui.syllabus import PAGES
from tests.harness import ROOT, serve


def test_the_wheel_runs_with_no_network(new_tab, tmp_path, monkeypatch):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run([*pip, "install", "--no-deps", "--no-index", "--target", tmp_path / "installed", wheel], check=True)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    where = [sys.executable, "-c", "from mlecore.paths import SITE; print(SITE)"]
    assert subprocess.check_output(where, cwd=tmp_path, text=True).startswith(str(tmp_path))

    with serve(command=[str(tmp_path / "installed" / "bin" / "likelihood-lab")], folder=tmp_path) as server:
        tab, requested = new_tab(url=server.url), []
        tab.page.on("request", lambda request: requested.append(request.url))
        for key, page in PAGES.items():
            assert tab.open(key.replace("home", "")).page.locator("h1").inner_text() == page.title
            assert not tab.page.get_by_test_id("stException").count()
        assert tab.open("normal_mle", guess="50,10").readout("log_likelihood") == "−360.742"
        assert tab.page.evaluate("getComputedStyle(document.querySelector('h1')).color") == "rgb(29, 36, 48)"
        assert [url for url in requested if not url.startswith((server.url, "data:", "blob:"))] == []
