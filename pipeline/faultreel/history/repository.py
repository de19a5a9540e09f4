"""A real git repository: a target's source as the first commit, and patches on top of it."""

import re
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from faultreel.errors import BadInput
from faultreel.git import git
from faultreel.spec.patches import Patch

_NOT_SOURCE = "__pycache__/\n.venv/\n.*_cache/\n.env\n.env.*\n/recorded/\n"


class Conflict(BadInput):
    """A patch does not apply."""


class Repository:
    """Lives in `folder`, with a checkout for each commit that is asked for."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._git_dir = folder / "git"
        self._checkouts = threading.Lock()
        self.base = ""
        """The commit that every entity starts on."""

    @classmethod
    def create(cls, folder: Path, source: Path, seconds: int, setup: Iterable[Patch] = ()) -> Self:
        repository = cls(folder)
        git(folder, "init", "--quiet", "--bare", "--template=", "--initial-branch=incident", "git")
        (repository._git_dir / "info").mkdir()
        (repository._git_dir / "info" / "exclude").write_text(_NOT_SOURCE)
        repository._git(f"--work-tree={source}", "add", "--all")
        for patch in setup:
            repository._git("apply", "--cached", stdin=patch.diff)
        repository.base = repository._commit(Patch(author="platform", message="Release"), [], seconds)
        return repository

    @classmethod
    def source_from_bundle(cls, bundle: Path, folder: Path, commit: str | None = None) -> Path:
        """A commit of a recording's history, by default the first, checked out under `folder`."""
        repository = cls(folder)
        git(folder, "clone", "--quiet", "--bare", "--template=", str(bundle.resolve()), "git")
        return repository.checkout(commit or repository._git("rev-list", "--max-parents=0", "--all").strip())

    def commit(self, parent: str, patch: Patch, seconds: int, original: str | None = None) -> str:
        """Apply a patch to `parent`. Where its context differs, `original`, a commit that holds it, is merged in."""
        self._git("read-tree", parent)
        apply = ["apply", "--cached", *["--reverse"] * patch.reverse]
        try:
            if patch.diff:
                self._git(*apply, stdin=patch.diff)
        except BadInput as error:
            if not (original and self._merges(apply, original)):
                raise Conflict(f"the patch '{patch.subject}' conflicts with an earlier one ({error})") from None
        return self._commit(patch, ["-p", parent], seconds)

    def checkout(self, commit: str) -> Path:
        """A folder with the files of a commit. Treat it as read-only."""
        folder = self._folder / "checkouts" / commit
        with self._checkouts:
            if not folder.exists():
                folder.mkdir(parents=True)
                index = {"GIT_INDEX_FILE": str(folder.with_suffix(".index"))}
                self._git(f"--work-tree={folder}", "read-tree", "--reset", "-u", commit, env=index)
        return folder

    def subject(self, commit: str) -> str:
        return self._git("log", "-1", "--format=%s", commit).strip()

    def content_id(self, commit: str, path: str) -> str:
        """Git's id of a file or a folder at a commit. It changes only when something in it does."""
        try:
            return self._git("rev-parse", f"{commit}:{'/'.join(Path(path).parts)}").strip()
        except BadInput:
            raise BadInput(f"the commit '{self.subject(commit)}' has no {path}; is it ignored by git?") from None

    def changes_in(self, folder: Path) -> str:
        """The diff from the base commit to the files in `folder`."""
        self._git(f"--work-tree={folder}", "add", "--all")
        return self._git("diff", "--cached", "--binary", self.base)

    def bundle(self, path: Path, branches: dict[str, str]) -> None:
        updates = "".join(f"update refs/heads/{name} {sha}\n" for name, sha in branches.items())
        self._git("update-ref", "--stdin", stdin=updates)
        self._git("bundle", "create", "--quiet", str(path.resolve()), "--all")

    @property
    def folder(self) -> Path:
        """The repository itself, for `git_log`."""
        return self._git_dir

    def _merges(self, apply: list[str], commit: str) -> bool:
        try:
            self._git(*apply, "--3way", stdin=self._git("diff", "--binary", "--full-index", f"{commit}^", commit))
        except BadInput:
            return False
        return True

    def _commit(self, patch: Patch, parents: list[str], seconds: int) -> str:
        handle = re.sub(r"[^\w.-]+", "-", patch.author)
        identity = {"NAME": patch.author, "EMAIL": f"{handle}@shop.example", "DATE": f"@{seconds} +0000"}
        env = {f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
        message = f"{patch.message}\n\nService: {patch.service}\n" if patch.service else f"{patch.message}\n"
        return self._git("commit-tree", self._git("write-tree").strip(), *parents, stdin=message, env=env).strip()

    def _git(self, *arguments: str, stdin: str = "", env: dict[str, str] | None = None) -> str:
        return git(self._folder, f"--git-dir={self._git_dir}", *arguments, stdin=stdin, env=env)
