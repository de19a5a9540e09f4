"""A commit before it is made: a few mail-style headers, then a git diff."""

import re
from collections.abc import Iterable
from email.parser import Parser
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationInfo

from faultreel.errors import BadInput
from faultreel.git import git
from faultreel.spec.fields import Model, Name, change_name, checked
from faultreel.spec.reading import read_text


class Patch(Model):
    name: str = ""
    """What `expect.causes` and `--without` call it: its file's name, or else the words of its subject."""
    author: str
    """A team handle."""
    message: str
    service: Name | None = None
    """The entity whose code or settings it changes."""
    diff: str = ""
    reverse: bool = False
    """Whether the diff is to be taken back."""

    def model_post_init(self, _context: Any) -> None:
        self.__dict__["name"] = change_name(self.name) or "-".join(re.findall(r"\w+", self.subject.lower()))

    def reverted(self) -> "Patch":
        return self.model_copy(update={"name": "", "message": f'Revert "{self.subject}"', "reverse": not self.reverse})

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def files(self) -> set[str]:
        return set(re.findall(r"^(?:--- a|\+\+\+ b)/(.*)$", self.diff, flags=re.MULTILINE))


def read_patch(path: Path) -> Patch:
    head, *rest = re.split(r"^(?=diff --git |--- a/)", read_text(path), maxsplit=1, flags=re.MULTILINE)
    mail = Parser().parsestr(head.lstrip())
    if not (mail["From"] and mail["Subject"] and rest):
        raise BadInput(f"{path} needs a 'From:' line, a 'Subject:' line, a blank line and then a git diff")
    # `git format-patch` adds a tag to the subject, an address to the author and a summary after the body.
    subject = re.sub(r"^\[PATCH[^]]*]\s*", "", " ".join(mail["Subject"].split()))
    body = re.split(r"^---$", str(mail.get_payload()), flags=re.MULTILINE)[0]
    return Patch(
        name=path.stem,
        author=mail["From"].split("<")[0].strip(),
        message=f"{subject}\n\n{body.strip()}".strip(),
        service=mail["Service"],
        diff=rest[0].removesuffix("\n") + "\n",
    )


def why_not_applied(source: Path, patches: Iterable[Patch]) -> str | None:
    """Git's complaint about applying the patches to a folder, one after another. Nothing is changed."""
    # Inside another repository, git would silently skip paths that are not from that one's root.
    outside = {"GIT_CEILING_DIRECTORIES": str(source.parent)}
    try:
        if diffs := "".join(patch.diff for patch in patches):
            git(source, "apply", "--check", stdin=diffs, env=outside)
    except BadInput as error:
        return str(error)
    return None


def _from_file(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return read_patch((info.context or {}).get("folder", Path()) / value)
    except BadInput as error:
        raise ValueError(str(error)) from None


# A file beside the scenario; in a recording's resolved spec, the patch itself.
PatchFile = Annotated[Patch, BeforeValidator(_from_file, json_schema_input_type=str | Patch), checked("patch")]
