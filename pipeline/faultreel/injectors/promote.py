"""Make a PostgreSQL standby a primary, as a failover does, and leave the old primary running."""

from faultreel.errors import BadInput
from faultreel.injectors.base import Injector
from faultreel.runtimes.local.runtime import LocalRuntime
from faultreel.spec.actions import Promote


class PromoteInjector(Injector[Promote]):
    runtime: LocalRuntime

    def inject(self) -> None:
        if not self.runtime.settings(self.action.service).follows:
            raise BadInput(f"{self.action.service} is no standby; give it 'follows' in its deploy file")
        self.runtime.sql(self.action.service, "SELECT pg_promote()")

    def in_effect(self) -> bool:
        return self.runtime.sql(self.action.service, "SELECT pg_is_in_recovery()") == "f"

    def revert(self) -> None:
        """A server that starts beside a primary becomes its standby."""
        self.runtime.restart(self.action.service)
