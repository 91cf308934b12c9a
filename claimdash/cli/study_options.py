"""A flag for each field of `Study`: reading them, and writing the ones that repeat a study."""

import argparse
import ast
import contextlib
from collections.abc import Callable
from dataclasses import Field, dataclass, fields
from typing import Any

import msgspec

from claimdash.errors import ClaimdashError
from claimdash.modelling.study import Study


@dataclass(frozen=True)
class Spelling:
    """For a field that is more than one word or number, or a flag repeated. Each flag gives one text."""

    read: Callable[[list[str]], Any]
    write: Callable[[Any], list[Any]]


def _read_settings(texts: list[str]) -> dict[str, dict[str, Any]]:
    settings: dict[str, dict[str, Any]] = {}
    for text in texts:
        setting, value = text.split("=")
        model, name = setting.split(".")
        with contextlib.suppress(ValueError, SyntaxError):
            value = ast.literal_eval(value)
        settings.setdefault(model, {})[name] = value
    return settings


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


SPELLINGS = {
    "models": Spelling(lambda texts: _items(texts[-1]), lambda models: [",".join(models)]),
    "bands": Spelling(
        lambda texts: "thirds" if texts[-1] == "thirds" else [float(limit) for limit in _items(texts[-1])],
        lambda limits: [limits if isinstance(limits, str) else ",".join(map(repr, limits))],
    ),
    "before": Spelling(lambda texts: texts[-1].rsplit("=", 1), lambda before: ["=".join(before)]),
    "cap": Spelling(
        lambda texts: None if float(texts[-1] or 1) == 1 else float(texts[-1]), lambda cap: [cap or 1]
    ),
    "settings": Spelling(
        _read_settings,
        lambda settings: [f"{model}.{n}={v}" for model, own in settings.items() for n, v in own.items()],
    ),
}


def _flag(name: str) -> str:
    return "--set" if name == "settings" else f"--{name.replace('_', '-')}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the study", "Repeat a flag to name several columns.").add_argument
    for each in fields(Study):
        form, help = each.metadata["form"], each.metadata["help"]
        if each.type is bool:
            add(_flag(each.name), dest=each.name, action="store_true", default=None, help=help)
        else:
            add(_flag(each.name), dest=each.name, action="append", metavar=form, help=help)


def choices(options: argparse.Namespace) -> dict[str, Any]:
    """The fields that were given."""
    given = {each: getattr(options, each.name) for each in fields(Study)}
    return {each.name: _read(each, texts) for each, texts in given.items() if texts is not None}


def _read(field: Field, texts: Any) -> Any:
    if field.name in SPELLINGS:
        with contextlib.suppress(ValueError):
            return SPELLINGS[field.name].read(texts)
    elif field.type is bool:
        return texts
    else:
        last = texts[-1]
        with contextlib.suppress(ValueError):
            last = last if field.metadata["form"] == "COL" else float(last)
        for value in ([text for text in texts if text], None if last == "" else last):
            with contextlib.suppress(msgspec.ValidationError):
                return msgspec.convert(value, field.type, strict=False)
    raise ClaimdashError(f'{_flag(field.name)} cannot be "{texts[-1]}". Give {field.metadata["help"]}.')


def words(study: Study) -> list[str]:
    """The flags of `claimdash compare` that ask for this study."""
    found = []
    for name, value in study.given().items():
        if value is True:
            found.append(_flag(name))
            continue
        several = value if isinstance(value, tuple) else ["" if value is None else value]
        found += [
            f"{_flag(name)}={text}"
            for text in (SPELLINGS[name].write(value) if name in SPELLINGS else several)
        ]
    return found
