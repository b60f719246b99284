"""The generated pages of the manual."""

import re
import subprocess
import sys

import pytest
from daemon import HEBBD, ROOT, environment
from openrpc import document

pytestmark = pytest.mark.optimised_only


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    command = [sys.executable, ROOT / "scripts/reference", folder]
    subprocess.run(command, env=environment({"HEBBD": str(HEBBD)}), check=True)
    return {page.name: page.read_text() for page in folder.iterdir()}


@pytest.mark.parametrize("name", ["reference.md", "parameters.md"])
def test_the_page_is_current(pages, name):
    assert (ROOT / "docs" / name).read_text() == pages[name], "run scripts/reference"


def test_the_reference_has_every_parameter_and_no_broken_link(pages):
    sections = dict(
        re.findall(r"^### ([^\n]+)\n(.*?)(?=^#|\Z)", pages["reference.md"], re.M | re.S)
    )
    for method in document()["methods"]:
        for param in method["params"]:
            mark = "" if param.get("required") else "?"
            assert f"| `{param['name']}{mark}` |" in sections[method["name"]]
    anchors = [title.lower().replace(".", "").replace(" ", "-") for title in sections]
    assert len(set(anchors)) == len(anchors)
    assert set(re.findall(r"\]\(#([\w-]+)\)", pages["reference.md"])) <= set(anchors)


def test_every_controllers_parameters_and_fields_are_listed(pages, client):
    for world in client.call("server.info")["worlds"]:
        text = pages["parameters.md"].split(f"## The {world['name']}\n")[1].split("\n## ")[0]
        for controller in world["controllers"]:
            for item in controller["params"] + controller["fields"]:
                assert f"| `{item['name']}` |" in text
