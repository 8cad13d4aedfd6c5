"""Small YAML and TOML files that users write, read within limits."""

import sys
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Any

import yaml

from headwise.errors import InputError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

MAX_BYTES = 1 << 20
MAX_DEPTH = 16
MAX_VALUES_PER_LEVEL = 100_000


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


def read_document(path: Path) -> Any:
    """The content of a `.toml` file, or of any other as YAML, whose scalars stay text."""
    syntax = "TOML" if path.suffix.lower() == ".toml" else "YAML"
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                f"{path} is over {MAX_BYTES >> 20} MB; check that it is the right file"
            )
        text = path.read_text(encoding="utf-8-sig")
        document = tomllib.loads(text) if syntax == "TOML" else yaml.load(text, _TextLoader)
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}; check the path") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except RecursionError as error:
        raise _too_nested(path) from error
    except (yaml.YAMLError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path} is not valid {syntax}: {_problem(error)}; correct it") from error
    _check_extent(path, document)
    return document


def named_values(value: Any, what: str) -> dict[str, Any]:
    """A mapping of the document, with its keys in lower case."""
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a mapping of names to values; see docs/formats.md")
    return {key.lower(): item for key, item in value.items()}


def _problem(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"{error.problem} (line {error.problem_mark.line + 1})"
    return str(error).splitlines()[0]


def _check_extent(path: Path, document: Any) -> None:
    """Walk level by level, since YAML aliases let a short file expand without bound."""
    level = [document]
    for _ in range(MAX_DEPTH + 1):
        level = list(islice(chain.from_iterable(map(_children, level)), MAX_VALUES_PER_LEVEL + 1))
        if len(level) > MAX_VALUES_PER_LEVEL:
            raise InputError(f"{path} holds over {MAX_VALUES_PER_LEVEL} values; simplify it")
    if level:
        raise _too_nested(path)


def _children(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list) else ()


def _too_nested(path: Path) -> InputError:
    return InputError(f"{path} nests deeper than {MAX_DEPTH} levels; simplify it")
