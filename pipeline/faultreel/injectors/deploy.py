"""Roll a service to a commit, and back."""

from faultreel.injectors.base import Injector
from faultreel.spec.actions import Deploy


class DeployInjector(Injector[Deploy]):
    def inject(self) -> None:
        self._before = self.runtime.pins[self.action.service]
        self._roll("deploy", self.commit)

    def in_effect(self) -> bool:
        instances = self.runtime.instances(self.action.service)
        serving = [each for each in instances if each.ready] or instances
        return {each.version for each in serving} == {self.commit}

    def revert(self) -> None:
        self._roll("rollback", self._before)

    def _roll(self, kind: str, commit: str) -> None:
        old = self.runtime.pins[self.action.service]
        self.announce(kind, commit=commit, old=old, new=commit, actor=self.action.patch.author)
        self.runtime.deploy(self.action.service, commit)
