"""The pages of `framesem serve`, and a written one, in headless Chromium."""

import json
import os
import shlex
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from framesem_allennlp.annotations import Argument, Frame, Record
from framesem_allennlp.display import html

BROWSER, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--disable-sync",
    # Back then loads the page afresh, and restores only its form.
    "--disable-features=BackForwardCache",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--window-size=1100,800",
]

pytestmark = pytest.mark.skipif(
    not (BROWSER and DRIVER), reason="install Debian's chromium and chromium-driver"
)


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    for flag in [*FLAGS, *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield driver


def shown(browser, name, words):
    part = browser.find_element("id", name)
    # Each run of a picture's words is a cell of a grid, and so a line of its text.
    wait = WebDriverWait(browser, 60, poll_frequency=0.05)
    wait.until(lambda _: "".join(words.split()) in "".join(part.text.split()))
    return part


@pytest.fixture
def proxy(server):
    """Passes requests on to the server, unless its `fault` is "down", "502" or "hang"."""
    released = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            if running.fault == "502":
                self.send_error(502)
            elif running.fault == "hang":
                released.wait()
            elif running.fault is None:
                answer = server.client.request(self.command, self.path, content=body)
                self.send_response(answer.status_code)
                self.send_header("content-type", answer.headers["content-type"])
                self.end_headers()
                self.wfile.write(answer.content)

        do_GET = do_POST = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.fault, running.url = None, f"http://127.0.0.1:{running.server_port}/"
        threading.Thread(target=running.serve_forever, args=(0.05,)).start()
        yield running
        released.set()
        running.shutdown()


@pytest.fixture(params=[390, 768, 1280])
def width(request, browser):
    size = {"width": request.param, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    yield request.param
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def open_page(browser, url):
    browser.get(url)
    shown(browser, "picture", "Giving")


def put_text(browser, text):
    browser.execute_script(
        "text.value = arguments[0]; text.dispatchEvent(new Event('input'))", text
    )


def is_in_view(browser, part):
    """Whether its middle is on the screen, with nothing over it."""
    return browser.execute_script(
        """const box = arguments[0].getBoundingClientRect();
        const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
        return arguments[0].contains(top);""",
        part,
    )


def overflowing(browser):
    return browser.execute_script(
        """const edge = document.documentElement.clientWidth;
        return [...document.body.querySelectorAll("*")]
          .filter(x => x.getBoundingClientRect().right > edge
            || x.clientWidth && x.scrollWidth > x.clientWidth + 1)
          .map(x => x.outerHTML.slice(0, 100));"""
    )


def test_a_written_picture_wraps_with_its_bars_under_their_words(browser, width, tmp_path):
    text = "Nora said " + "that the ladder was far too short " * 8 + "x" * 100
    arguments = (Argument("Speaker", ((0, 4),)), Argument("Message", ((10, len(text)),)))
    frames = (
        Frame(((5, 9),), "Statement", "say.v", arguments, score=0.9),
        Frame(((19, 25),), "Very_long_name_" * 5, "ladder.n", (Argument("It", ((15, 25),)),)),
    )
    page = tmp_path / "page.html"
    with page.open("w", encoding="utf-8") as stream:
        html.write_page([Record(text, frames=frames), Record("y" * 200)], stream, title="Frames")

    browser.get(page.as_uri())

    assert overflowing(browser) == []
    above, lines = browser.execute_script(
        """const box = x => x.getBoundingClientRect();
        const above = {};
        for (const bar of document.querySelectorAll("main .fs-bar")) {
          const words = [...bar.parentNode.querySelectorAll(".fs-words")].filter(
            x => box(x).left > box(bar).left - 1 && box(x).right < box(bar).right + 1);
          above[bar.innerText] ??= "";
          above[bar.innerText] += words.map(x => x.textContent).join("");
        }
        const tops = [...document.querySelectorAll(".fs-block")].map(x => box(x).top);
        return [above, new Set(tops).size];"""
    )
    assert above == {"Speaker": "Nora", "Message": text[10:], "It": "the ladder"}
    # The lines are as long as the window allows.
    assert 1 < lines < 7000 / width


def test_the_servers_pages_fit_the_window(server, browser, width):
    open_page(browser, server.url)
    browser.find_element("css selector", "#picture .fs-target").click()
    shown(browser, "definition", "Evoked by")
    assert overflowing(browser) == []

    browser.get(f"{server.url}/docs")
    assert overflowing(browser) == []


def test_the_request_to_copy_gives_the_answer_that_is_shown(server, browser):
    browser.get(f"{server.url}/docs")

    program, url, option, body = shlex.split(browser.find_element("id", "request").text)

    assert (program, url, option) == ("curl", f"{server.url}/parse", "-d")
    answer = json.loads(browser.find_element("id", "answer").text)
    assert answer["frames"] and answer == server.client.post(url, content=body).json()


def test_typed_text_is_drawn_as_text_and_comes_back_with_its_parse(server, browser):
    open_page(browser, server.url)
    box = browser.find_element("id", "text")

    box.clear()
    box.send_keys("Ada bought three pears. <img src=x>")

    assert not shown(browser, "picture", "<img src=x>").find_elements("tag name", "img")
    loaded = browser.execute_script(
        "return performance.getEntriesByType('resource').map(x => x.name)"
    )
    assert loaded and all(name.startswith(server.url) for name in loaded)

    browser.find_element("link text", "the HTTP interface").click()
    browser.back()

    assert "Giving" not in shown(browser, "picture", "Commerce_buy").text


@pytest.mark.parametrize(("opener", "closer"), [(Keys.ENTER, Keys.ESCAPE), (" ", " ")])
def test_a_definition_is_a_dialog_for_the_keyboard(server, browser, opener, closer):
    open_page(browser, server.url)
    bar = browser.find_element("css selector", ".fs-bar[data-frame=Giving]")
    frame = server.client.get("/frames/Giving").json()

    bar.send_keys(opener)

    dialog = shown(browser, "definition", "Evoked by")
    (role,) = (role for role in frame["roles"] if role["name"] == bar.text)
    assert dialog.find_element("css selector", "dd.chosen").text == role["definition"]
    close = browser.switch_to.active_element
    assert close.text == "Close"
    assert browser.execute_script(
        "dialog.style.height = '8em'; dialog.scrollTop = 1000; return dialog.scrollTop"
    )
    assert is_in_view(browser, close) and is_in_view(browser, browser.find_element("id", "name"))

    close.send_keys(closer)

    assert not dialog.is_displayed() and browser.switch_to.active_element == bar


def test_a_highlighted_word_opens_its_frame_until_the_text_changes(server, browser):
    open_page(browser, server.url)
    browser.find_element("css selector", ".fs-target[data-frame=Giving]").click()
    dialog = shown(browser, "definition", server.client.get("/frames/Giving").json()["definition"])
    box = browser.find_element("id", "text")

    box.send_keys(" A")

    assert not dialog.is_displayed() and browser.switch_to.active_element == box


def test_an_empty_definition_says_so(server, browser):
    open_page(browser, server.url)
    frame = server.client.get("/frames/Giving").json() | {"definition": ""}

    browser.execute_script("openDefinition(picture.querySelector('.fs-bar'), arguments[0])", frame)

    shown(browser, "definition", "gives no definition.")


@pytest.mark.parametrize(
    ("fault", "message"),
    [("down", "does not answer"), ("502", "status 502"), ("hang", "slow to answer")],
)
def test_the_page_outlasts_a_server_that_is_away(proxy, browser, fault, message):
    open_page(browser, proxy.url)
    put_text(browser, "Nora handed the ladder to Bob. " * 20 + "Last.")
    picture = shown(browser, "picture", "Last")
    browser.execute_script("scrollTo(0, 1500); MILLISECONDS.retry = 50")
    if fault == "hang":
        browser.execute_script("MILLISECONDS.slow = 50")

    proxy.fault = fault
    put_text(browser, "Ada bought three pears.")

    notice = shown(browser, "status", message)
    assert is_in_view(browser, notice) and "Giving" in picture.text

    proxy.fault = None
    if fault == "hang":
        # A request that hangs is given up only after a minute, or for a newer text.
        put_text(browser, "Ada bought four pears.")

    shown(browser, "picture", "Commerce_buy")
    assert notice.text == ""


@pytest.mark.parametrize("length", [20_001, 1_000_001])
def test_a_text_too_long_to_draw_is_told_the_pages_own_limit(server, browser, length):
    open_page(browser, server.url)

    browser.execute_script(
        "text.hidden = true; text.value = 'a'.repeat(arguments[0]); draw()", length
    )

    shown(browser, "status", "up to 20,000 characters")
    assert browser.find_element("id", "picture").text == ""
