"""The systems that a portable folder is built for."""

from dataclasses import dataclass

PYTHON = "3.11"


@dataclass(frozen=True)
class Target:
    key: str
    processor: str
    conda_platform: str
    uv_platform: str
    python: str  # the program, within its environment
    site_packages: str
    launcher_suffix: str


_UNIX = f"bin/python{PYTHON}", f"lib/python{PYTHON}/site-packages"
TARGETS = {
    target.key: target
    for target in (
        Target("windows", "x86_64", "win-64", "x86_64-pc-windows-msvc", "python.exe", "Lib/site-packages", ".cmd"),
        Target("macos", "aarch64", "osx-arm64", "aarch64-apple-darwin", *_UNIX, ".command"),
        Target("linux", "x86_64", "linux-64", "x86_64-manylinux_2_28", *_UNIX, ".sh"),
    )
}
