"""Takes the README's picture of the linked view. Run: python -m benchmarks.picture"""

from tests.harness import ROOT, Tab, browser, serve


def main() -> None:
    with browser() as chromium, serve() as server:
        tab = Tab(chromium, server.url, device_scale_factor=1.5).open(
            "normal_mle", v=2, step="fit", guess="46,12", shown=1
        )
        tab.chart().screenshot(path=ROOT / "docs" / "linked-view.png")


if __name__ == "__main__":
    main()
