"""Links lead somewhere, examples use real options, and every option and setting has a page."""

import re
import shlex

import pytest

from tests.release import surface


@pytest.fixture(scope="module")
def pages(root):
    paths = [*root.glob("*.md"), *root.glob("docs/*.md"), *root.glob("teaching/README.md")]
    paths += [root / "fixtures/README.md", root / "fixtures/release/README.md"]
    return {path: path.read_text(encoding="utf-8") for path in paths}


@pytest.fixture(scope="module")
def options():
    """Such as `framesem parse` and `framesem parse --model`."""
    return set(surface.options())


def prose(text):
    return re.sub(r"^```.*?^```", "", text, flags=re.S | re.M)


def anchors(text):
    headings = re.findall(r"^#+ (.*)", prose(text), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading(pages):
    broken = []
    for path, text in pages.items():
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(text)):
            linked = (path.parent / name).resolve() if name else path
            if not linked.exists() or (anchor and anchor not in anchors(linked.read_text("utf-8"))):
                broken.append(f"{path.name}: {name}#{anchor}")

    assert broken == []


def test_the_readme_lists_every_page(pages, root):
    readme = pages[root / "README.md"]

    assert [x.name for x in root.glob("docs/*.md") if f"(docs/{x.name})" not in readme] == []


def test_the_examples_use_only_commands_and_options_that_exist(pages, options):
    used = set()
    for text in pages.values():
        for line in re.findall(r"^(?:\$ )?framesem ([^\n|&\\]*)", text, re.M):
            command, *words = shlex.split(line, comments=True)
            used.add(f"framesem {command}")
            used.update(f"framesem {command} {x}" for x in words if re.match(r"--?[a-z]", x))

    assert len(used) > 40
    assert sorted(used - options) == []


def test_every_option_is_on_some_page(pages, options):
    written = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", "".join(pages.values())))
    # The pages use the short form of --output, and leave these two to the commands' own help.
    written |= {"--output", "-h", "--help", "--version"}

    assert sorted(x for x in options if " -" in x and x.split()[-1] not in written) == []


def test_every_setting_is_on_some_page(pages, root):
    written = set(re.findall(r"`(\w+)[`:]", "".join(pages.values())))
    settings = {line.split()[1] for line in surface.settings(root / "training_config")}

    assert sorted(settings - written) == []
