"""The pages in Chromium, driven over its debugging pipe with the network switched off."""

import json
import os
import shutil
import subprocess
import threading

import pytest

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


class Browser:
    def __init__(self, process):
        self.process, self.events, self.unread, self.sent, self.session = process, [], b"", 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Network.enable")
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

    def inspect(self, path, width):
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False
        )
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        found = self.call("Runtime.evaluate", expression=INSPECT, awaitPromise=True, returnByValue=True)
        urls = {each["request"]["url"] for each in self.seen("Network.requestWillBeSent")}
        return found["result"]["value"] | {"fetched": {url for url in urls if not url.startswith("data:")}}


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
