"""Where a service finds its dependencies."""

import os


def address_of(entity: str) -> tuple[str, int]:
    host, _, port = os.environ[f"{entity.upper().replace('-', '_')}_ADDR"].rpartition(":")
    return host, int(port)


def store_password() -> str:
    return os.environ["STORE_PASSWORD"]
