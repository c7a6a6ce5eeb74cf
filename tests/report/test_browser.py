"""The pages in Chromium, driven over its debugging pipe with the network switched off."""

import json
import os
import shutil
import subprocess
import threading

import numpy as np
import pytest

from bayes_petro.report.page.html import Page, Section, write_page
from bayes_petro.report.tracks.viewer import LogViewer
from bayes_petro.report.tracks.well_logs import CorePoints, TargetLog, WellLogs
from bayes_petro.targets import PERMEABILITY
from bayes_petro.wells.well import Curve
from bayes_petro.wells.zone_layout import Zone

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --remote-debugging-pipe""".split()  # noqa: SIM905
INSPECT = """(async () => {
  document.querySelectorAll("details").forEach(each => { each.open = true; });
  const images = [...document.images], root = document.documentElement;
  const decoded = await Promise.all(images.map(each => each.decode().then(() => true, () => false)));
  const wider = selector => [...document.querySelectorAll(selector)]
    .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.innerText.slice(0, 60));
  return {
    decoded, overflow: root.scrollWidth - root.clientWidth,
    spilt: wider("p, li, h1, h2, h3, figcaption"), scrolling: wider(".scroll"),
    first: document.querySelector("main > *").className, text: document.body.innerText,
    deadLinks: [...document.links].filter(each => !document.querySelector(each.hash)).length,
  };
})()"""

WAIT = """(async () => {
  for (let tries = 0; tries < 3000; tries++) {
    if (%s) return true;
    await new Promise(resolve => setTimeout(resolve, 20));
  }
})()"""
MARKUP = "</script><b>B&amp;1</b>"


class Browser:
    def __init__(self, process):
        self.process, self.events, self.unread, self.sent, self.session = process, [], b"", 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Network.enable")
        self.call("Runtime.enable")
        self.call(
            "Network.emulateNetworkConditions",
            offline=True,
            latency=0,
            downloadThroughput=0,
            uploadThroughput=0,
        )

    def receive(self):
        while b"\0" not in self.unread:
            chunk = self.process.stdout.read1()
            assert chunk, "Chromium ended early"
            self.unread += chunk
        message, _, self.unread = self.unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.sent += 1
        message = {"id": self.sent, "method": method, "params": params} | self.session
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != self.sent:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def evaluate(self, expression):
        found = self.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        assert not self.seen("Runtime.exceptionThrown") and "exceptionDetails" not in found, found
        return found["result"].get("value")

    def wait_for(self, condition):
        assert self.evaluate(WAIT % condition), condition

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **more)

    def inspect(self, path, width):
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False
        )
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.wait_for(
            "document.getElementById('viewer-plot')?.dataset.well || !document.getElementById('viewer')"
        )
        found = self.evaluate(INSPECT)
        urls = {each["request"]["url"] for each in self.seen("Network.requestWillBeSent")}
        return found | {"fetched": {url for url in urls if not url.startswith("data:")}}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    flags = [*FLAGS, f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    # Chromium reads commands from descriptor 3 and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1 </dev/null', "sh", program, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = threading.Timer(300, process.kill)
        watchdog.start()
        try:
            yield Browser(process)
        finally:
            watchdog.cancel()
            process.terminate()


@pytest.mark.parametrize("width", [1200, 390])
@pytest.mark.parametrize("command", ["compare", "diagnose"])
def test_a_page_stands_alone_and_fits(comparison_file, diagnosed, browser, command, width, tmp_path):
    written = comparison_file if command == "compare" else diagnosed[1] / "diagnostics.html"
    alone = tmp_path / "alone.html"
    shutil.copy(written, alone)
    page = browser.inspect(alone, width)
    assert page["fetched"] == {alone.as_uri()}
    assert page["decoded"] == [True] * len(list((written.parent / "figures").glob("*.png"))) != []
    assert (page["overflow"], page["spilt"], page["deadLinks"]) == (0, [], 0)
    assert width < 1000 or not page["scrolling"]  # on a phone, a wide table scrolls by itself
    assert page["first"] == "findings"
    assert "<i>C$_$[red]" in page["text"]


def long_well(name, unit):
    """30,000 depths from 1,000 m, listed from the bottom up. The last 300 m are predicted."""
    depth = 1000 + 0.1 * np.arange(30_000)[::-1]
    gamma = np.where(np.isclose(depth, 3950.3), 140, 50 + np.sin(depth))
    gamma[(depth > 3720) & (depth < 3740)] = np.nan
    steady = {"RT": (12.34, "ohm.m"), "RHOB": (2.345, "g/cm3"), "NPHI": (0.1234, "v/v"), "<i>X": (7, "<b>")}
    logs = {name: Curve(np.full(len(depth), value), own, name) for name, (value, own) in steady.items()}
    predicted = depth >= 3700
    plugs = CorePoints(np.array([3850.0, 3900.0]), np.array([432.1, 0.01]), np.array([False, True]))
    return WellLogs(
        name,
        depth,
        unit,
        logs | {"GR": Curve(gamma, "gAPI", "GR")},
        [
            TargetLog(
                PERMEABILITY, np.where(predicted[:, None], [0.0123, 45.6, 7890], np.nan), plugs, plugs.value
            )
        ],
        faulty={"RT": depth > 3800},
        flag=np.select([depth > 3800, predicted], [3, 0], 4),
        net=np.where(predicted, 0.75, np.nan),
        zones=[Zone("<b>Cap</b>", 1000, 3800), Zone("Sand", 3800, 4000)],
        uncored=frozenset(["<b>Cap</b>"]),
    )


@pytest.fixture(scope="module")
def viewer_file(tmp_path_factory):
    viewer, path = LogViewer(), tmp_path_factory.mktemp("viewer") / "logs.html"
    viewer.add(long_well("A", "m"))
    viewer.add(long_well(MARKUP, "ft"))
    viewer.add(WellLogs("Empty", np.array([1.0]), "", {"GR": Curve(np.array([np.nan]), "", "GR")}, []))
    write_page(Page("Logs", sections=[Section("Logs", [viewer])]), path)
    return path


@pytest.fixture(scope="module")
def opened_viewer(browser, viewer_file):
    assert browser.inspect(viewer_file, 1300)["fetched"] == {viewer_file.as_uri()}
    browser.evaluate("part('frame').scrollIntoView()")
    return browser


@pytest.fixture
def viewer(opened_viewer):
    choose_well(opened_viewer, 0)
    return opened_viewer


def choose_well(viewer, index):
    viewer.evaluate(
        f"delete plot.dataset.well; part('well').selectedIndex = {index}; part('well').onchange()"
    )


def shown(viewer):
    return viewer.evaluate("plot.layout.yaxis.range")[::-1]


def place_of(viewer, depth):
    """In the window, within the first track."""
    box = viewer.evaluate("plot.querySelector('.nsewdrag').getBoundingClientRect().toJSON()")
    return box["x"] + 20, float(np.interp(depth, shown(viewer), [box["top"], box["bottom"]]))


def test_the_viewer_opens_on_the_prediction_with_the_usual_scales(viewer):
    assert shown(viewer) == pytest.approx([3694, 4006], abs=0.2)
    layout, traces = viewer.evaluate("plot.layout"), viewer.evaluate("plot.data")
    axes = {trace["name"]: layout[trace["xaxis"].replace("x", "xaxis")] for trace in traces}
    assert {trace.get("yaxis", "y") for trace in traces} == {"y"}
    assert [name for name in ("GR", "RT", "RHOB", "Q50") if axes[name]["type"] == "log"] == ["RT", "Q50"]
    assert (axes["RHOB"]["range"], axes["NPHI"]["range"]) == ([1.95, 2.95], [0.45, -0.15])
    assert axes["RHOB"]["domain"] == axes["NPHI"]["domain"]
    points = {trace["name"]: (trace["x"], trace["y"]) for trace in traces}
    assert points["Faulty log, left out"][1][0] == pytest.approx(3800, abs=0.6) == points["RT"][1][-2]
    assert points["Core plug"][1] == [3850] and points["Below detection limit"][1] == [3900]
    for name, ends in {
        "3: a log is missing or faulty": (3800, 4000),
        "4: unlike any cored rock": (3382, 3700),
    }.items():
        depths = list(filter(None, points[f"Flag {name}"][1]))
        assert (min(depths), max(depths)) == pytest.approx(ends, abs=0.6)


def test_a_whole_well_is_thinned_but_keeps_its_spikes_and_gaps(viewer):
    viewer.evaluate("showInterval(intervals.findIndex(each => each.name === 'Whole well'))")
    gamma = viewer.evaluate("plot.data.find(trace => trace.name === 'GR')")
    assert len(gamma["x"]) < 2_000
    assert gamma["y"][gamma["x"].index(140)] == pytest.approx(3950.3)
    gap = gamma["y"].index(None)
    assert gamma["y"][gap - 1] <= 3720 and gamma["y"][gap + 1] >= 3740


def test_the_pointer_shows_every_value_at_its_depth(viewer):
    viewer.evaluate("show([3840, 3860])")
    viewer.mouse("Moved", *place_of(viewer, 3850))
    viewer.wait_for("!part('values').hidden")
    assert viewer.evaluate("part('values').innerText").splitlines() == [
        "3850.00 m",
        "Sand",
        f"GR: {50 + np.sin(3850):.4g} gAPI",
        "RT: 12.34 ohm.m (faulty, left out)",
        "RHOB: 2.345 g/cm3",
        "NPHI: 0.1234 v/v",
        "<i>X: 7 <b>",
        "Permeability: 45.6 mD (0.0123 to 7890)",
        "Permeability of the plug at 3850: 432.1 mD",
        "Flag 3: a log is missing or faulty",
        "Net: 0.75",
    ]


def test_dragging_pans_the_wheel_zooms_and_a_double_click_returns(viewer):
    opening, (x, start), (_, end) = shown(viewer), place_of(viewer, 3800), place_of(viewer, 3900)
    for kind, y in (("Pressed", start), ("Moved", end), ("Released", end)):
        viewer.mouse(kind, x, y, button="left", buttons=int(kind != "Released"), clickCount=1)
    viewer.wait_for("part('top').value < 3600")
    assert shown(viewer) == pytest.approx(np.array(opening) - 100, abs=1)
    viewer.mouse("Wheel", x, start, deltaX=0, deltaY=-100)
    viewer.wait_for("part('base').value - part('top').value < 300")
    assert viewer.evaluate("plot.layout.xaxis.range") == [0, 150]
    viewer.evaluate("plot.emit('plotly_doubleclick')")
    assert shown(viewer) == opening


def test_another_well_keeps_its_unit_and_its_names_stay_text(viewer):
    choose_well(viewer, 1)
    assert shown(viewer) == pytest.approx(np.array([3694, 4006]) / 0.3048, abs=0.6)
    texts = viewer.evaluate("[...plot.querySelectorAll('text')].map(each => each.textContent)")
    assert {MARKUP, "<i>X", "<b>", "<b>Cap</b>(no core)", "Sand", "Depth (ft)"} <= set(texts)
    assert viewer.evaluate("part('well').value") == MARKUP
    assert viewer.evaluate("Plotly.toImage(plot)").startswith("data:image/png")


def test_a_well_with_nothing_to_draw_opens(viewer):
    choose_well(viewer, 2)
    assert shown(viewer) == [0, 2]
