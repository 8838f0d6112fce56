import json
import shutil

import pytest

from web2code_gym import TaskSetError


@pytest.fixture
def copy(shop_tasks, tmp_path):
    return shutil.copytree(shop_tasks, tmp_path / "moved ünd renamed")


def test_a_set_survives_a_move_and_windows_line_ends(make, copy, shop_tasks):
    for file in copy / "manifest.json", copy / "pages/shop.html":
        assert str(shop_tasks.parent) not in file.read_text(encoding="utf-8")
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert make(tasks=str(copy)).reset(seed=0)[0]["html"] == make().reset(seed=0)[0]["html"]


def test_a_changed_page_is_refused(make, copy):
    page = copy / "pages/shop.html"
    page.write_bytes(page.read_bytes().replace(b"Kitchen", b"Cellar"))
    with pytest.raises(TaskSetError, match="changed after the build"):
        make(tasks=copy).reset()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda manifest: manifest.update(version=99), "format 99. Upgrade"),
        (lambda manifest: manifest["pages"][0].update(assets=["../../secret"]), "pages.0.assets"),
        (lambda manifest: manifest["pages"][0].update(name="/etc/page"), "pages.0.name"),
        (lambda manifest: manifest["pages"][0].update(trajectories=[[]]), "trajectories"),
        (lambda manifest: manifest.pop("kind"), "kind"),
    ],
)
def test_a_wrong_manifest_is_explained(make, copy, change, said):
    manifest = json.loads((copy / "manifest.json").read_bytes())
    change(manifest)
    (copy / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(TaskSetError, match=said):
        make(tasks=copy)


def test_other_faults_are_explained(make, copy, tmp_path):
    with pytest.raises(TaskSetError, match=r"no test pages.*--test-share"):
        make(split="test")
    with pytest.raises(TaskSetError, match="not a task set"):
        make(tasks=tmp_path)
    (copy / "manifest.json").write_text('{"version": ')
    with pytest.raises(TaskSetError, match="JSON"):
        make(tasks=copy)
