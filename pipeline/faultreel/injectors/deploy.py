"""Roll a service to a commit, and back."""

from faultreel.injectors.base import Injector
from faultreel.spec.actions import Deploy


class DeployInjector(Injector[Deploy]):
    def inject(self) -> None:
        self._before = self.runtime.pins[self.action.service]
        self._roll("deploy", self.commit)

    def pin(self) -> None:
        """Before the start, for a deploy that went out long ago."""
        self._before = self.runtime.pins[self.action.service]
        self._announce("deploy", self.commit)
        self.runtime.pins[self.action.service] = self.commit

    def in_effect(self) -> bool:
        instances = self.runtime.instances(self.action.service)
        serving = [each for each in instances if each.ready] or instances
        return {each.version for each in serving} == {self.commit}

    def revert(self) -> None:
        self._roll("rollback", self._before)

    def _roll(self, kind: str, commit: str) -> None:
        self._announce(kind, commit)
        self.runtime.deploy(self.action.service, commit)

    def _announce(self, kind: str, commit: str) -> None:
        actor = {"actor": self.action.patches[-1].author} if self.action.patches else {}
        self.announce(kind, commit=commit, old=self.runtime.pins[self.action.service], new=commit, **actor)
