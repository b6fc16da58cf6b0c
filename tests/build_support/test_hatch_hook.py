import zipfile

import pytest

from build_support.hatch_hook import CHANGED_MARK, BuildError, apply_patches, unpack_wheel

PATCH = """Use a new name

The old one is gone.

--- a/allennlp/module.py
+++ b/allennlp/module.py
@@ -1,2 +1,2 @@
 first
-old
+new
"""


@pytest.fixture
def module(tmp_path):
    (tmp_path / "allennlp").mkdir()
    path = tmp_path / "allennlp/module.py"
    path.write_text("first\nold\n")
    return path


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_patch_is_applied_and_recorded(module, tmp_path, newline):
    (tmp_path / "rename.patch").write_text(PATCH, newline=newline)

    apply_patches([tmp_path / "rename.patch"], tmp_path)

    assert module.read_bytes() == CHANGED_MARK + b"first\nnew\n"
    assert PATCH in (tmp_path / "allennlp/PATCHES").read_text()


def test_a_file_says_once_that_it_was_changed_and_others_are_left_alone(module, tmp_path):
    other = module.with_name("other.py")
    other.write_text("same\n")
    (tmp_path / "1.patch").write_text(PATCH)
    (tmp_path / "2.patch").write_text(PATCH.replace("-old\n+new", "-new\n+newer"))

    apply_patches(sorted(tmp_path.glob("*.patch")), tmp_path)

    assert module.read_bytes() == CHANGED_MARK + b"first\nnewer\n"
    assert other.read_text() == "same\n"


@pytest.mark.parametrize(
    "text",
    [
        PATCH.replace("-old", "-other"),
        PATCH.replace(" first", " other"),
        PATCH.replace("module.py", "absent.py"),
        PATCH.replace("+new\n", ""),
        "Only a reason\n",
    ],
    ids=["other-line", "other-context", "no-file", "cut-short", "no-changes"],
)
def test_a_patch_that_does_not_apply_fails_the_build(module, tmp_path, text):
    (tmp_path / "rename.patch").write_text(text)

    with pytest.raises(BuildError, match=r"rename\.patch does not apply"):
        apply_patches([tmp_path / "rename.patch"], tmp_path)


def test_a_build_with_no_patches_fails(tmp_path):
    with pytest.raises(BuildError, match="No patches"):
        apply_patches([], tmp_path)


def test_a_wheel_with_another_checksum_is_not_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "other.whl", "w") as wheel:
        wheel.writestr("allennlp/__init__.py", "")

    with pytest.raises(BuildError, match=r"other\.whl has sha256"):
        unpack_wheel(tmp_path / "other.whl", tmp_path)
    assert not (tmp_path / "allennlp").exists()
