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
            section = sections[method["name"]]
            name = f"`{param['name']}{mark}`"
            assert name in section
            link = re.search(rf"{re.escape(name)}(, `\S+`)*, as in \[(?P<method>\S+)\]", section)
            explanation = sections[link["method"]] if link else section
            assert param["description"] in explanation + f"The {param['name']}."
    anchors = [title.lower().replace(".", "").replace(" ", "-") for title in sections]
    assert len(set(anchors)) == len(anchors)
    assert set(re.findall(r"\]\(#([\w-]+)\)", pages["reference.md"])) <= set(anchors)


def test_every_controllers_parameters_and_fields_are_listed(pages, client):
    sections = dict(part.split("\n", 1) for part in pages["parameters.md"].split("\n## "))
    for world in client.call("server.info")["worlds"]:
        text = sections["In every world"] + sections[f"The {world['name']}"]
        for controller in world["controllers"]:
            for item in controller["params"] + controller["fields"]:
                rows = re.findall(rf"^\| `{item['name']}`.*", text, re.M)
                assert any(item["meaning"].partition(". ")[0] in row for row in rows), item
