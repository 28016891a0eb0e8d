#!/usr/bin/env python3
"""Fails if the library has lost or changed anything that the release made public.

Both are read from rustdoc's JSON, with no features, since the release needed none. Each becomes a
set of promises, such as a function's signature or that a type is `Send`, and every promise of the
release must still be made. Needs Python 3.11.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

RELEASE = "90610da"
ROOT = Path(__file__).resolve().parents[1]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()

Json = Any
# What is promised, and the detail that must stay the same.
Promise = tuple[str, Json]


class Api:
    """The promises in one crate's rustdoc JSON."""

    def __init__(self, crate: Json) -> None:
        self.crate = crate

    def promises(self) -> Iterator[Promise]:
        return self.of_item(self.item(self.crate["root"]), "toolpf")

    def item(self, number: int) -> Json:
        return self.crate["index"].get(str(number))

    def plain(self, value: Json) -> Json:
        """A type or signature, without ids, names of parameters, and the modules that define types."""
        if isinstance(value, list):
            return [self.plain(member) for member in value]
        if not isinstance(value, dict):
            return value
        if "id" in value and "path" in value:
            path = self.crate["paths"].get(str(value["id"]), {}).get("path") or value["path"].split("::")
            return [path[0], path[-1], self.plain(value["args"])]
        if "is_c_variadic" in value:
            return self.plain([[kind for _, kind in value["inputs"]], value["output"]])
        return {key: self.plain(member) for key, member in value.items()}

    def members(self, module: Json) -> Iterator[tuple[str, Json]]:
        """Each name in a module. The item is `None` if it is another crate's."""
        for item in map(self.item, module["inner"]["module"]["items"]):
            export = item["inner"].get("use")
            if export is None:
                yield item["name"], item
            elif export["is_glob"]:
                yield from self.members(self.item(export["id"]))
            else:
                yield export["name"], self.item(export["id"])

    def of_item(self, item: Json, path: str) -> Iterator[Promise]:
        ((kind, inner),) = item["inner"].items() if item else [("re-export", {})]
        yield f"{kind} {path}", self.signature(kind, inner)
        if kind == "module":
            for name, member in self.members(item):
                yield from self.of_item(member, f"{path}::{name}")
        elif kind == "function" and inner["header"]["is_const"]:
            yield f"{path} is const", None
        elif kind in ("struct", "enum", "variant"):
            yield from self.of_parts(item, inner, path)
            for number in inner.get("impls", []):
                yield from self.of_impl(self.item(number)["inner"]["impl"], path)
        elif kind == "trait":
            yield from self.of_trait(inner, path)

    def signature(self, kind: str, inner: Json) -> Json:
        if kind == "struct_field":
            return self.plain(inner)
        if kind == "function":
            header = {key: value for key, value in inner["header"].items() if key != "is_const"}
            return self.plain([inner["sig"], inner["generics"], header])
        return self.plain([inner[key] for key in ("generics", "bounds", "type") if key in inner])

    def of_parts(self, item: Json, inner: Json, path: str) -> Iterator[Promise]:
        """An enum's variants, or the fields of a struct or a variant."""
        shape = inner.get("kind", inner)
        if isinstance(shape, str):
            shape = {}
        shape = shape.get("plain") or shape.get("struct") or shape
        numbers = shape.get("variants") or shape.get("fields") or shape.get("tuple") or []
        parts = [self.item(number) for number in numbers if number is not None]
        for part in parts:
            yield from self.of_item(part, f"{path}::{part['name']}")
        is_open = None in numbers or shape.get("has_stripped_fields") or shape.get("has_stripped_variants")
        if not is_open and "non_exhaustive" not in item["attrs"]:
            yield f"{path} can be matched in full", [part["name"] for part in parts]

    def of_impl(self, block: Json, path: str) -> Iterator[Promise]:
        if block["blanket_impl"] or block["is_negative"]:
            return
        items = list(map(self.item, block["items"]))
        if block["trait"] is not None:
            _, trait, arguments = self.plain(block["trait"])
            # Such as a reference to the type, or what it converts to.
            other = None if "resolved_path" in block["for"] and not arguments else self.plain(block["for"])
            path = f"{path} as {trait}" + (f" {json.dumps([arguments, other])}" if other else "")
            yield f"impl {path}", self.plain(block["generics"])
            items = [item for item in items if "assoc_type" in item["inner"]]
        for item in items:
            yield from self.of_item(item, f"{path}::{item['name']}")

    def of_trait(self, trait: Json, path: str) -> Iterator[Promise]:
        required = []
        for item in map(self.item, trait["items"]):
            yield from self.of_item(item, f"{path}::{item['name']}")
            (inner,) = item["inner"].values()
            if not inner.get("has_body"):
                required.append(item["name"])
        yield f"what an impl of {path} must have", sorted(required)
        if trait["is_dyn_compatible"]:
            yield f"dyn {path}", None


def promises(source: Path) -> dict[str, Json]:
    # Only rustdoc is told to allow unstable options: telling cargo would rebuild the dependencies.
    rustdoc = TARGET / "api/rustdoc"
    rustdoc.write_text('#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc -Z unstable-options --output-format json "$@"\n')
    rustdoc.chmod(0o755)
    output = TARGET / "doc/toolpf.json"
    output.unlink(missing_ok=True)
    # Cargo looks for this page to tell whether it may skip rustdoc.
    (TARGET / "doc/toolpf/index.html").unlink(missing_ok=True)
    command = ["cargo", "rustdoc", "--quiet", "--lib", "--no-default-features", "--target-dir", str(TARGET)]
    if subprocess.run(command, cwd=source, env={**os.environ, "RUSTDOC": str(rustdoc)}, check=False).returncode:
        sys.exit(f"error: rustdoc cannot read the library in {source}")
    features = tomllib.loads((source / "Cargo.toml").read_text("utf-8"))["features"]
    found = dict(Api(json.loads(output.read_bytes())).promises())
    return found | {f"feature {name}": None for name in features}


def unpack_release() -> Path:
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, stdout=subprocess.PIPE, check=False)
    if archive.returncode:
        sys.exit(f"error: this clone lacks the release, commit {RELEASE}: run `git fetch --unshallow`")
    folder = TARGET / "api/release"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    # Or cargo would take it for a stray member of the workspace around it.
    with (folder / "Cargo.toml").open("a") as manifest:
        manifest.write("\n[workspace]\n")
    return folder


def main() -> None:
    released, current = promises(unpack_release()), promises(ROOT)
    broken = [name for name, detail in released.items() if name not in current or current[name] != detail]
    for name in broken:
        if name in current:
            print(f"changed: {name}\n  was {json.dumps(released[name])}\n  now {json.dumps(current[name])}")
        else:
            print(f"lost: {name}")
    print(f"{len(released) - len(broken)} of the {len(released)} promises of {RELEASE} are kept")
    sys.exit(1 if broken else 0)


if __name__ == "__main__":
    main()
