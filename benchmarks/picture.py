"""Takes the README's picture of the linked view. Run: python -m benchmarks.picture"""

from tests.harness import ROOT, Tab, browser, serve


def main() -> None:
    with browser() as chromium, serve() as server:
        tab = Tab(chromium, server.url, device_scale_factor=1.5).open("normal_mle", guess="46,12")
        box = tab.chart().bounding_box()
        assert box is not None
        margins = {"x": -16, "y": -12, "width": 32, "height": 24}
        tab.page.screenshot(path=ROOT / "docs" / "linked-view.png", clip={k: v + margins[k] for k, v in box.items()})


if __name__ == "__main__":
    main()
