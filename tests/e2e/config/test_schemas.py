"""The schemas, the readers and the manual say the same."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pytest

from backends import simulated_opencl
from client import BUILD, FINISH
from plan_classes import ask

ROOT = Path(__file__).resolve().parents[3]
XS = "{http://www.w3.org/2001/XMLSchema}"
PAGES = {
    "cc_config": "configuration.md",
    "app_config": "configuration.md",
    "global_preferences": "preferences.md",
}
FILES = {"global_preferences": "global_prefs_override.xml"}
UNKNOWN = re.compile(r"<(\w+)> (has no meaning|is ignored here|is ignored in|is not known)")


@dataclass
class Element:
    path: tuple
    node: ElementTree.Element

    def facets(self, name):
        return [each.get("value") for each in self.node.iterfind(f"{XS}simpleType//{XS}{name}")]

    def bounds(self):
        if self.node.get("type") == "percent":
            return [0, 100]
        return [float(each) for each in self.facets("minInclusive") + self.facets("maxInclusive")]

    def good_values(self):
        by_type = {"flag": ["0", "1"], "gpu_type": ["NVIDIA", "ATI", "intel_gpu", "apple_gpu"]}
        numbers = [f"{bound:.2f}".removesuffix(".00") for bound in self.bounds()]
        return numbers + self.facets("enumeration") or by_type.get(self.node.get("type"), [])

    def bad_values(self):
        if bounds := self.bounds():
            return [f"{bounds[0] - 1:.0f}", f"{bounds[1] * 1.001 + 1:.0f}"]
        return ["perhaps"] if self.good_values() else []


def elements_of(schema):
    tree = ElementTree.parse(ROOT / f"xml_schemas/{schema}.xsd").getroot()

    def below(node, path):
        for child in node:
            if child.tag == f"{XS}element":
                yield Element((*path, child.get("name")), child)
                yield from below(child, (*path, child.get("name")))
            elif "ref" in child.attrib:
                yield from below(tree.find(f"{XS}group[@name='{child.get('ref')}']"), path)
            elif child.tag != f"{XS}group":
                yield from below(child, path)

    # A venue holds the same as the root.
    return [each for each in below(tree, ()) if "venue" not in each.path]


def nested(path, content):
    return "".join(f"<{n}>" for n in path) + content + "".join(f"</{n}>" for n in reversed(path))


def is_valid(schema, text):
    command = ["xmllint", "--noout", "--schema", ROOT / f"xml_schemas/{schema}.xsd", "-"]
    status = subprocess.run(command, input=text.encode(), capture_output=True).returncode
    assert status in (0, 3), "the schema or the text is not well formed"
    return status == 0


@pytest.fixture
def complaints(tmp_path, environment):
    """What the real reader says of a text."""

    def about(schema, text):
        file = tmp_path / FILES.get(schema, f"{schema}.xml")
        file.write_text(
            text.replace("<plan_class>", "<plan_class><name>it</name>")
            if "plan_classes" in text
            else text
        )
        if schema == "plan_class_spec":
            (tmp_path / "request").write_text("<scheduler_request/>")
            answer = ask(file, tmp_path / "request")
            return [answer.get("error", ""), *answer.get("warnings", [])]
        command = [BUILD / "bin/divvycmd", "check", "--json", file]
        done = subprocess.run(
            command, capture_output=True, env=environment | {"OCL_ICD_VENDORS": str(tmp_path)}
        )
        return [problem["cause"] for problem in json.loads(done.stdout)["files"][0]["problems"]]

    return about


def names_in_source(*patterns):
    sources = "".join(path.read_text() for each in patterns for path in ROOT.glob(each))
    return set(re.findall(r'["<]([a-z][a-z0-9_]*)[">]', sources))


@pytest.mark.parametrize("schema", [*PAGES, "app_info"])
def test_a_reader_knows_the_elements_of_its_schema_and_no_others(schema, complaints):
    paths = {each.path for each in elements_of(schema)}
    names = names_in_source(
        "client/wire/*/*.cpp", "client/wire/*/*.h", "client/model/config/*.h"
    ) | {path[-1] for path in paths}
    for parent in {path[:-1] for path in paths} - {()}:
        text = nested(parent, "".join(f"<{name}/>" for name in names))
        unknown = {m[1] for each in complaints(schema, text) if (m := UNKNOWN.match(each))}
        assert names - unknown == {path[-1] for path in paths if path[:-1] == parent}, parent


def test_the_plugin_knows_the_elements_of_its_schema_and_no_others(complaints):
    known = {each.path[-1] for each in elements_of("plan_class_spec") if len(each.path) == 3}
    for name in names_in_source("sched_plugin/plan_class.cpp") | known:
        text = nested(
            ("plan_classes", "plan_class"), f"<{name}>1</{name}>".replace("plan_class>", "x>")
        )
        is_unknown = any(map(UNKNOWN.search, complaints("plan_class_spec", text)))
        assert is_unknown == (name not in known), name


@pytest.mark.parametrize("schema", [*PAGES, "app_info", "plan_class_spec"])
def test_a_reader_takes_the_values_that_its_schema_does(schema, complaints):
    for element in elements_of(schema):
        documentation = element.node.findtext(f"{XS}annotation/{XS}documentation").strip()
        assert documentation
        if documentation.startswith("Always on"):
            continue
        for value in element.good_values() + element.bad_values():
            text = nested(element.path, value)
            refusal = f"<{element.path[-1]}> must be"
            is_taken = not any(refusal in each for each in complaints(schema, text))
            assert is_taken == is_valid(schema, text) == (value in element.good_values()), text


@pytest.mark.parametrize("schema", PAGES)
def test_the_manual_names_each_element_that_has_an_effect(schema):
    page = (ROOT / "docs" / PAGES[schema]).read_text()
    for element in elements_of(schema):
        takes_anything = "type" not in element.node.attrib and len(element.node) == 1
        assert takes_anything or re.search(f"[`<]{element.path[-1]}[`>]", page), element.path


def test_the_manuals_tables_name_no_element_that_the_schemas_lack():
    schemas = [*PAGES, "scheduler_extension"]
    known = {each.path[-1] for schema in schemas for each in elements_of(schema)}
    values = {v for each in elements_of("cc_config") for v in each.facets("enumeration")}
    for page in set(PAGES.values()):
        rows = re.findall(r"(?m)^\|.*", (ROOT / "docs" / page).read_text())
        assert set(re.findall(r"`<?([a-z]+_\w+)>?`", "".join(rows))) <= known | values


def test_the_extension_is_the_same_in_client_plugin_schema_and_manual(client, project):
    known = {each.path[-1] for each in elements_of("scheduler_extension")}
    client_side = ["client/wire/server/scheduler_re*.cpp", "client/wire/records/fields.h"]
    for side in (client_side, ["sched_plugin/host.cpp", "sched_plugin/reply.cpp"]):
        assert {name for name in names_in_source(*side) if name.startswith("divvy_")} == known
    page = (ROOT / "docs/plan-classes.md").read_text().replace("<divvy_", "`").replace(">`", "`")
    assert [name for name in known if f"`{name.removeprefix('divvy_')}`" not in page] == []

    simulated_opencl("gf").use(client).offer(project, FINISH)
    client.start()
    cards = project.ask(client).find("divvy_gpus")
    assert len(cards) == 2
    assert is_valid("scheduler_extension", ElementTree.tostring(cards, encoding="unicode"))
