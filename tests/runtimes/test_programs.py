"""Programs from conda-forge, for this machine and for the image."""

import rattler

from faultreel.runtimes import programs


def test_the_images_programs_are_for_linux_whatever_this_machine_is(tmp_path, monkeypatch):
    asked = {}

    async def note(*_, **options):
        asked.update(options)

    monkeypatch.setattr(rattler.Subdir, "current", lambda: rattler.Subdir("osx-arm64"))
    monkeypatch.setattr(rattler, "solve", note)
    monkeypatch.setattr(rattler, "install", note)
    monkeypatch.setattr(programs.Path, "touch", lambda _: None)
    programs.install(("postgresql",), tmp_path / "stores", programs.InImage("aarch64", "/opt/stores"))
    assert [str(each) for each in (*asked["platforms"], asked["platform"])] == [
        "linux-aarch64",
        "noarch",
        "linux-aarch64",
    ]
    assert {package.name.normalized for package in asked["virtual_packages"]} == {"__unix", "__linux", "__glibc"}
