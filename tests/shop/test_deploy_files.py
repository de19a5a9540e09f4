"""The deploy files against the code that they run."""

import re

import pytest

from faultreel.spec.settings import deployed_entities, read_settings
from faultreel.spec.target import load_target

TARGET = load_target("shop")
SHOP = TARGET.source_folder
MODULES = {entity: module for entity in deployed_entities(SHOP) if (module := read_settings(SHOP, entity).module)}
# Helpers that connect to an entity without naming it.
IMPLIED = {
    "Cache(": "valkey-cache",
    "Database(": "postgres",
    "connection_settings(": "postgres",
    "Flags(": "config",
    "OrderConsumer(": "order-queue",
    "OrderProducer(": "order-queue",
}


def source_of(entity: str) -> str:
    return (SHOP / f"{MODULES[entity].replace('.', '/')}.py").read_text()


@pytest.mark.parametrize("entity", sorted(MODULES.keys() - {"store-exporter"}))
def test_a_service_is_given_the_addresses_that_it_connects_to(entity: str) -> None:
    source = source_of(entity)
    named = re.findall(r'(?:Client|KeyValueStore)\("([\w-]+)"', source)
    implied = [used for helper, used in IMPLIED.items() if helper in source]
    assert set(read_settings(SHOP, entity).uses) == {*named, *implied}


def test_each_harmless_flag_is_read_by_the_service_that_the_target_names() -> None:
    assert TARGET.flags
    for flag in TARGET.flags.harmless:
        assert f'flags.value("{flag.name}"' in source_of(flag.service)


def test_the_shop_imports_nothing_from_faultreel() -> None:
    assert [path for path in SHOP.rglob("*.py") if "faultreel" in path.read_text().lower()] == []
