"""A browser that dinolab cannot use gives way to Chrome for Testing, through the real Selenium Manager."""

import os
from contextlib import closing

import pytest

from dinolab.browser.chrome import discovery
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.workers import launcher, pages, pool
from dinolab.browser.workers.fidelity import TESTED_FINGERPRINT
from dinolab.browser.workers.pool import Pool
from dinolab.errors import BadInput, DinolabError
from dinolab.system import chrome as system
from dinolab.workflows.doctor import examine
from mirror import Mirror, runs

pytestmark = pytest.mark.linux
ONE = BrowserOptions(workers=1)
OTHER_LOOP = ("this.distanceRan +=", "this.distanceRan += 0.01 +")
OTHER_PHYSICS = ("gravity: 0.6", "gravity: 0.61")


@pytest.fixture
def real():
    return discovery.discover()


@pytest.fixture
def mirror(real, tmp_path, monkeypatch):
    server = Mirror(f"{discovery.NEWEST_TESTED}.0.0.0", runs(real.chrome.path), runs(real.driver.path))
    for name in ("SE_OFFLINE", "DINOLAB_CHROME", "DINOLAB_CHROMEDRIVER"):
        monkeypatch.delenv(name, raising=False)
    for name in ("SE_BROWSER_MIRROR_URL", "SE_DRIVER_MIRROR_URL"):
        monkeypatch.setenv(name, server.url)
    monkeypatch.setenv("SE_CACHE_PATH", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(discovery, "_BROWSERS", (real.chrome.path,))
    monkeypatch.setattr(discovery, "_DRIVERS", (real.driver.path,))
    monkeypatch.setattr(system, "POLICY_FOLDERS", (tmp_path / "policies",))
    start_afresh()
    with closing(server):
        yield server
    start_afresh()


def start_afresh():
    discovery.forget()
    discovery.tested_instead.cache_clear()


def is_fetched(program):
    return program.path.startswith(os.environ["SE_CACHE_PATH"])


def reporting(version, folder):
    path = folder / f"chrome-{version}"
    path.write_text(f"#!/bin/sh\necho Chromium {version}.0.1.2\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def edit_installed_game(monkeypatch):
    def edit(old, new):
        def copy_game(chrome):
            game = pages.open_game(chrome)
            return game if is_fetched(chrome.installation.chrome) else game.replace(old, new)

        monkeypatch.setattr(pages, "copy_game", copy_game)

    return edit


@pytest.mark.parametrize(("versions", "said"), [([], "No Chrome or Chromium"), ([120], "120, which is too old")])
def test_without_a_recent_browser_one_is_fetched_once(mirror, monkeypatch, tmp_path, versions, said):
    monkeypatch.setattr(discovery, "_BROWSERS", [reporting(version, tmp_path) for version in versions])
    found = discovery.discover()
    assert is_fetched(found.chrome) and is_fetched(found.driver) and said in found.why
    start_afresh()
    mirror.asked.clear()
    assert discovery.discover() == found
    start_afresh()
    monkeypatch.setenv("SE_OFFLINE", "true")
    assert discovery.discover() == found
    assert mirror.asked == []


def test_a_recent_browser_is_preferred_to_an_old_one_and_gets_a_driver(mirror, monkeypatch, tmp_path):
    recent = reporting(discovery.NEWEST_TESTED, tmp_path)
    mirror.scripts["chromedriver"] = f"#!/bin/sh\necho ChromeDriver {mirror.version}\n"
    monkeypatch.setattr(discovery, "_BROWSERS", [reporting(120, tmp_path), recent])
    monkeypatch.setattr(discovery, "_DRIVERS", ())
    found = discovery.discover()
    assert found.chrome.path == recent and is_fetched(found.driver)
    assert "chrome.zip" not in mirror.asked


def test_a_game_that_fails_the_fidelity_check_gives_way_in_one_line(mirror, edit_installed_game, caplog):
    edit_installed_game(*OTHER_LOOP)
    findings = dict(examine(BrowserOptions(workers=2)))
    assert findings["browser"].startswith(os.environ["SE_CACHE_PATH"])
    assert "does not behave" in findings["why"] and TESTED_FINGERPRINT in findings["game"]
    assert mirror.asked.count("chrome.zip") == caplog.text.count("Using Chrome for Testing") == 1


def test_a_browser_without_the_game_gives_way_for_play_too(mirror, monkeypatch):
    monkeypatch.setattr(launcher, "NEWEST_TESTED", 0)
    whole = pages._COPY

    def copy_game(chrome):
        monkeypatch.setattr(
            pages, "_COPY", whole if is_fetched(chrome.installation.chrome) else "return ['', {}, false]"
        )
        return pages.open_game(chrome)

    monkeypatch.setattr(pages, "copy_game", copy_game)
    found = launcher.proven_installation(ONE)
    assert is_fetched(found.chrome) and "has no dino game" in found.why


def test_a_run_resumes_on_the_game_that_it_began_on(mirror, edit_installed_game):
    edit_installed_game(*OTHER_PHYSICS)
    with Pool(ONE, fingerprint=TESTED_FINGERPRINT) as resumed:
        assert is_fetched(resumed.lease(1)[0].chrome.installation.chrome)
        assert OTHER_PHYSICS[1] not in resumed.launcher.game


def test_a_named_browser_is_never_replaced(mirror, real, edit_installed_game):
    edit_installed_game(*OTHER_LOOP)
    with pytest.raises(DinolabError, match="does not behave"):
        dict(examine(BrowserOptions(chrome=real.chrome.path)))
    assert mirror.asked == []


def test_a_browser_whose_game_is_switched_off_is_not_replaced(mirror, monkeypatch):
    monkeypatch.setattr(pages, "_COPY", "return ['', {disabledEasterEgg: ''}, false]")
    with pytest.raises(DinolabError, match="administrator"):
        dict(examine(ONE))
    assert mirror.asked == []


def test_a_policy_against_the_game_stops_the_fetch(mirror, monkeypatch, tmp_path):
    monkeypatch.setattr(discovery, "_BROWSERS", [reporting(120, tmp_path)])
    (tmp_path / "policies/managed").mkdir(parents=True)
    (tmp_path / "policies/managed/school.json").write_text('{ // no games\n "AllowDinosaurEasterEgg": false,\n}')
    with pytest.raises(DinolabError, match="administrator"):
        discovery.discover()
    assert mirror.asked == []


@pytest.mark.parametrize("how", ["no server", "SE_OFFLINE"])
def test_offline_the_message_says_what_to_install(mirror, monkeypatch, how):
    monkeypatch.setattr(discovery, "_BROWSERS", ())
    monkeypatch.setenv("SE_OFFLINE", "true") if how == "SE_OFFLINE" else mirror.close()
    with pytest.raises(BadInput, match=r"could not fetch.*apt-get install chromium"):
        discovery.discover()
    assert mirror.asked == []


def test_a_fetched_browser_that_lacks_a_library_is_quoted(mirror, monkeypatch):
    monkeypatch.setattr(discovery, "_BROWSERS", ())
    mirror.scripts["chrome"] = "#!/bin/sh\necho 'error while loading shared libraries: libnss3.so' >&2; exit 127\n"
    with pytest.raises(BadInput, match="does not start: error while loading shared libraries: libnss3"):
        discovery.discover()


def test_a_fetched_browser_that_fails_later_is_quoted(mirror, real, monkeypatch):
    monkeypatch.setattr(discovery, "_BROWSERS", ())
    monkeypatch.setattr(pool, "MOST_ATTEMPTS", 1)
    mirror.scripts["chrome"] = f"""#!/bin/sh
        [ "$1" = --version ] && echo {real.chrome.version} && exit
        echo '[1:1:FATAL:zygote_host_impl_linux.cc] No usable sandbox!' >&2; exit 1"""
    with pytest.raises(DinolabError, match=r"it exited. It said: .*No usable sandbox!"):
        dict(examine(ONE))
