"""Small YAML, TOML, JSON and XML files that users write, read within limits."""

import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml

from headwise.errors import InputError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

MAX_BYTES = 1 << 20
MAX_DEPTH = 16
MAX_VALUES_PER_LEVEL = 100_000
_SYNTAXES = {".toml": "TOML", ".json": "JSON", ".xml": "XML"}


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so that cameras may be named `01` or `off`."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen: Counter[str] = Counter()
        for key, _ in node.value:
            seen[key.value] += 1
            if seen[key.value] > 1:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} repeats", key.start_mark)
        return mapping

    def fetch_flow_collection_start(self, token: Any) -> None:
        """The scanner's time grows as the square of the depth, so stop it early."""
        if self.flow_level > MAX_DEPTH:
            raise RecursionError
        super().fetch_flow_collection_start(token)


def read_document(path: Path) -> Any:
    """The content of a `.toml`, `.json` or `.xml` file, or of any other as YAML."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"cannot open {path}: {cause}; check the path") from error
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 20} MB; check that it is the right file")
    try:
        text = data.decode(json.detect_encoding(data))  # UTF-8, 16 or 32, with or without a mark
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    return parse_document(text, _SYNTAXES.get(path.suffix.lower(), "YAML"), str(path))


def parse_document(text: str, syntax: str, source: str) -> Any:
    """Mappings, lists and scalars. Those of YAML and XML stay text."""
    if len(text) > MAX_BYTES:
        raise InputError(f"{source} is over {MAX_BYTES >> 20} MB; check that it is the right one")
    try:
        document = _PARSERS[syntax](re.sub(r"\r\n?", "\n", text))
    except RecursionError as error:
        raise _too_nested(source) from error
    except (yaml.YAMLError, ValueError, OverflowError, ElementTree.ParseError) as error:
        remedy = "replace its no-break spaces" if "\N{NO-BREAK SPACE}" in text else "correct it"
        problem = _problem(error) if text.strip() else "it is empty"
        raise InputError(f"{source} is not valid {syntax}: {problem}; {remedy}") from error
    _check_extent(source, document)
    return document


def named_values(value: Any, what: str) -> dict[str, Any]:
    """A mapping of the document, with its keys in lower case."""
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a mapping of names to values; correct it")
    return _unique((key.strip().lower(), item) for key, item in value.items())


def _yaml(text: str) -> Any:
    """OpenCV starts with a directive that is not YAML, and may leave no space after a key."""
    if text.startswith("%YAML:"):
        text = re.sub(r"(?m)^( *\w+):(?=\S)", r"\1: ", f"#{text}")
    return yaml.load(text.rstrip().removesuffix("\n---"), _TextLoader)  # as `topic echo` ends


def _xml(text: str) -> Any:
    if "<!DOCTYPE" in text:  # where entities, which can expand without bound, are declared
        raise ValueError("it has a DOCTYPE, which is not read")
    return _element(ElementTree.fromstring(text.lstrip()))


def _element(element: ElementTree.Element) -> Any:
    """As OpenCV's `FileStorage` means it: `_` is a list's item, and spaces separate values."""
    if not len(element):
        words = [
            quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', element.text or "")
        ]
        return words[0] if len(words) == 1 else words
    if element[0].tag == "_":
        return [_element(child) for child in element]
    return _unique((child.tag, _element(child)) for child in element)


def _unique(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise InputError(f"the key {key!r} repeats")
        mapping[key] = value
    return mapping


_PARSERS: dict[str, Callable[[str], Any]] = {
    "YAML": _yaml,
    "TOML": tomllib.loads,
    "JSON": lambda text: json.loads(text, object_pairs_hook=_unique),
    "XML": _xml,
}


def _problem(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        problem = str(error.problem)
        if r"'\t'" in problem:
            problem = "it has a tab, where YAML takes only spaces"
        return f"{' '.join(problem.split())} (line {error.problem_mark.line + 1})"
    return str(error).splitlines()[0]


def _check_extent(source: str, document: Any) -> None:
    """Walk level by level, since YAML aliases let a short file expand without bound."""
    level = [document]
    for _ in range(MAX_DEPTH + 1):
        level = list(islice(chain.from_iterable(map(_children, level)), MAX_VALUES_PER_LEVEL + 1))
        if len(level) > MAX_VALUES_PER_LEVEL:
            raise InputError(f"{source} holds over {MAX_VALUES_PER_LEVEL} values; simplify it")
    if level:
        raise _too_nested(source)


def _children(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list) else ()


def _too_nested(source: str) -> InputError:
    return InputError(f"{source} nests deeper than {MAX_DEPTH} levels; simplify it")
