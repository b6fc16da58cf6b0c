"""The page of `framesem serve`, in headless Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

BROWSER, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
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
    wait = WebDriverWait(browser, 30, poll_frequency=0.05)
    wait.until(lambda _: "".join(words.split()) in "".join(part.text.split()))
    return part


def test_typed_text_is_drawn_as_text_with_definitions_at_hand(server, browser):
    browser.get(server.url)
    shown(browser, "picture", "Giving")
    box = browser.find_element("id", "text")

    box.clear()
    box.send_keys("Ada bought three pears. <img src=x>")

    picture = shown(browser, "picture", "<img src=x>")
    assert not picture.find_elements("tag name", "img")
    bar = picture.find_element("css selector", "[data-frame=Commerce_buy] .fs-bar")
    bar.send_keys(Keys.ENTER)
    frame = server.client.get("/frames/Commerce_buy").json()
    panel = shown(browser, "definition", frame["definition"])
    (role,) = (role for role in frame["roles"] if role["name"] == bar.text)
    assert panel.find_element("css selector", "dd.chosen").text == role["definition"]
    loaded = browser.execute_script(
        "return performance.getEntriesByType('resource').map(x => x.name)"
    )
    assert loaded and all(name.startswith(server.url) for name in loaded)


def test_a_text_too_long_to_draw_gets_a_message(server, browser):
    browser.get(server.url)

    browser.execute_script(
        "text.value = 'a '.repeat(10001); text.dispatchEvent(new Event('input'))"
    )

    shown(browser, "status", "up to 20,000 characters")
    assert browser.find_element("id", "picture").text == ""
