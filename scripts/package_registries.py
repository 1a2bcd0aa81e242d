#!/usr/bin/env python3
"""Repacks a release's archives, as package.sh writes them, for npm, PyPI and Homebrew.

Usage: package_registries.py ARCHIVES OUT    Writes OUT/npm, OUT/pypi and OUT/git-decide.rb.
It needs `npm`, and the Python package `wheel`.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path
from string import Template

from packaging.version import Version

SCRIPTS = Path(__file__).resolve().parent
CRATE = tomllib.loads((SCRIPTS.parent / "Cargo.toml").read_text(encoding="utf-8"))["package"]
LICENCES = ("LICENSE-APACHE", "LICENSE-MIT", "prices.LICENSE")
# A registry cannot follow the README's relative links, so its page points to the repository.
README = f"# git-decide\n\n{CRATE['description']}.\n\nThe manual is at <{CRATE['repository']}>.\n"


@dataclass(frozen=True)
class Platform:
    target: str
    node_os: str
    node_cpu: str
    wheel_tags: tuple[str, ...]

    @property
    def archive(self) -> str:
        return f"git-decide-{self.target}.{'zip' if self.node_os == 'win32' else 'tar.gz'}"

    @property
    def binary(self) -> str:
        return "git-decide.exe" if self.node_os == "win32" else "git-decide"

    @property
    def npm_name(self) -> str:
        return f"@git-decide/{self.node_os}-{self.node_cpu}"


def static_linux(cpu: str) -> tuple[str, ...]:
    """A static binary needs no C library, so one wheel serves both glibc and musl."""
    return (f"manylinux_2_17_{cpu}", f"manylinux2014_{cpu}", f"musllinux_1_1_{cpu}")


PLATFORMS = (
    Platform("x86_64-unknown-linux-musl", "linux", "x64", static_linux("x86_64")),
    Platform("aarch64-unknown-linux-musl", "linux", "arm64", static_linux("aarch64")),
    Platform("x86_64-apple-darwin", "darwin", "x64", ("macosx_10_12_x86_64",)),
    Platform("aarch64-apple-darwin", "darwin", "arm64", ("macosx_11_0_arm64",)),
    Platform("x86_64-pc-windows-msvc", "win32", "x64", ("win_amd64",)),
)


def npm_pack(name: str, fields: dict[str, object], files: list[Path], out: Path) -> None:
    manifest = {key: CRATE[key] for key in ("version", "description", "license")}
    # npm refuses a package whose provenance names another repository.
    manifest["repository"] = {"type": "git", "url": f"git+{CRATE['repository']}.git"}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "package.json").write_text(json.dumps({"name": name} | manifest | fields, indent=2))
        Path(folder, "README.md").write_text(README)
        for file in files:
            shutil.copy(file, folder)
        command = ["npm", "pack", "--loglevel", "error", "--pack-destination", str(out)]
        subprocess.run(command, cwd=folder, check=True)


def npm_binary(platform: Platform, content: Path, out: Path) -> None:
    fields: dict[str, object] = {
        "os": [platform.node_os],
        "cpu": [platform.node_cpu],
        # Yarn would otherwise keep the binary in a zip file, where it cannot run.
        "preferUnplugged": True,
    }
    npm_pack(platform.npm_name, fields, [content / name for name in (platform.binary, *LICENCES)], out)


def npm_launcher(content: Path, out: Path) -> None:
    """The package that people name. Of its optional dependencies, npm installs the one that fits."""
    fields = {
        "keywords": CRATE["keywords"],
        "bin": {"git-decide": "npm_launcher.js"},
        "man": "git-decide.1",
        "engines": {"node": ">=18"},
        "optionalDependencies": {platform.npm_name: CRATE["version"] for platform in PLATFORMS},
    }
    files = [SCRIPTS / "npm_launcher.js", content / "man/git-decide.1"]
    npm_pack("git-decide", fields, files + [content / name for name in LICENCES], out)


def wheel(platform: Platform, content: Path, out: Path) -> None:
    """The binary is the wheel's script, so no Python starts when it runs."""
    version = Version(CRATE["version"])
    metadata = [
        "Metadata-Version: 2.4",
        "Name: git-decide",
        f"Version: {version}",
        f"Summary: {CRATE['description']}",
        f"Keywords: {','.join(CRATE['keywords'])}",
        f"Project-URL: Repository, {CRATE['repository']}",
        f"License-Expression: {CRATE['license']}",
        *(f"License-File: {name}" for name in LICENCES),
        "Description-Content-Type: text/markdown",
        "",
        README,
    ]
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in platform.wheel_tags)
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, f"git_decide-{version}.data")
        info = Path(folder, f"git_decide-{version}.dist-info")
        for destination, names in {
            data / "scripts": [platform.binary],
            data / "data/share/man/man1": ["man/git-decide.1"],
            info / "licenses": LICENCES,
        }.items():
            destination.mkdir(parents=True)
            for name in names:
                shutil.copy(content / name, destination)
        (info / "METADATA").write_text("\n".join(metadata))
        (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: wheel\nRoot-Is-Purelib: false\n{tags}")
        subprocess.run([sys.executable, "-m", "wheel", "pack", folder, "--dest-dir", out], check=True)


def formula(archives: Path) -> str:
    sums = {
        f"{it.node_os}_{it.node_cpu}": hashlib.sha256((archives / it.archive).read_bytes()).hexdigest()
        for it in PLATFORMS
    }
    return Template((SCRIPTS / "formula.rb.in").read_text()).substitute(CRATE | sums)


def main(archives: Path, out: Path) -> None:
    missing = [platform.archive for platform in PLATFORMS if not (archives / platform.archive).is_file()]
    if missing:
        sys.exit(f"{archives} lacks {', '.join(missing)}")
    for registry in ("npm", "pypi"):
        (out / registry).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for platform in PLATFORMS:
            content = Path(folder, platform.target)
            shutil.unpack_archive(archives / platform.archive, content)
            (content / platform.binary).chmod(0o755)
            npm_binary(platform, content, out / "npm")
            wheel(platform, content, out / "pypi")
        npm_launcher(Path(folder, PLATFORMS[0].target), out / "npm")
    (out / "git-decide.rb").write_text(formula(archives))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve())
