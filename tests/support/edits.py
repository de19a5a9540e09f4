"""Commits to the mini shop, made in a real git repository as an author would make them."""

import shutil
import subprocess

CART = "services/cart.py"


class Workbench:
    def __init__(self, folder):
        self.folder, self.repository = folder, folder / "work"
        shutil.copytree(folder / "source", self.repository / "shop")
        self.git("init", "-q", "-b", "main")
        self._commit("Release")
        self.git("switch", "-qc", "topic")

    def git(self, *arguments):
        identity = ["-c", "user.name=team-cart", "-c", "user.email=cart@shop.example", "-c", "commit.gpgsign=false"]
        command = ["git", *identity, *arguments]
        return subprocess.run(command, cwd=self.repository, check=True, capture_output=True, text=True).stdout

    def commit(self, message, old, new, path=CART, patch=None):
        """With `patch`, it is also saved under that name beside the scenario."""
        file = self.repository / "shop" / path
        assert file.read_text().count(old) == 1
        file.write_text(file.read_text().replace(old, new))
        self._commit(message)
        if patch:
            (self.folder / f"{patch}.patch").write_text(self.git("format-patch", "-1", "--stdout", "--relative=shop"))

    def _commit(self, message):
        self.git("add", "-A")
        self.git("commit", "-qm", message)
