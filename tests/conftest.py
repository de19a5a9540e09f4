import shutil

import pytest


@pytest.fixture(scope="session")
def node_image(tmp_path_factory: pytest.TempPathFactory) -> str:
    """This machine's Node on Faultreel's image, since tests pull none."""
    from faultreel.runtimes.kubernetes import docker, image

    if not (node := shutil.which("node")):
        pytest.skip("needs Node")
    context, name = tmp_path_factory.mktemp("node"), "kiosk-node:test"
    shutil.copy(node, context / "node")
    (context / "Dockerfile").write_text(f"FROM {image.own_name()}\nCOPY node /usr/local/bin/node\n")
    image.build()
    docker.build(name, "a Node image", context / "Dockerfile", context)
    return name
