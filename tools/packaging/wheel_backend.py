"""Makes the wheel of ash-lang, for pip (PEP 517) and for package.sh. It needs no other package.

wheel_backend.py BUILD OUT [--quick] packs a finished build. --quick does not compress, for tests.
"""

import base64
import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

METADATA = """\
Metadata-Version: 2.1
Name: ash-lang
Version: {version}
Summary: Ash scripts as Python modules: simulations and risk models, with the same bits on every device
Requires-Python: >=3.10
Requires-Dist: numpy>=1.21
Description-Content-Type: text/markdown

{manual}"""

WHEEL = """\
Wheel-Version: 1.0
Generator: ash-lang
Root-Is-Purelib: false
Tag: {tag}
"""


def version() -> str:
    return str(re.findall(r"project\(Ash VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0])


def metadata() -> bytes:
    return METADATA.format(version=version(), manual=(ROOT / "docs/python.md").read_text("utf-8")).encode()


def setting(build: Path, name: str) -> str:
    return str(re.findall(rf"^{name}:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE)[0])


def files_of(build: Path) -> Iterator[tuple[str, Path]]:
    """Each file of the package, by its path there."""
    for file in sorted((build / "python/ash_lang").iterdir()):
        if file.is_file():
            yield file.name, file
    for pattern in ("libash.so.1", "libpyre.so.1", "ash/*.so", "pyre/*.so"):
        for file in sorted((build / "lib").glob(pattern)):
            if file.name != "libpyre-mpi.so":  # Python does not join a job
                yield str(file.relative_to(build)), file
    # Many systems lack OpenMP's library. The C++ library stays behind, since GPU drivers need their own system's.
    compiler = setting(build, "CMAKE_CXX_COMPILER")
    openmp = Path(subprocess.check_output([compiler, "-print-file-name=libgomp.so.1"], text=True).strip())
    if openmp.is_absolute():
        yield f"lib/{openmp.name}", openmp
    for file in sorted((build / "share/pyre/notices").iterdir()):
        yield f"lib/notices/{file.name}", file


def contents_of(file: Path, build: Path) -> bytes:
    if ".so" not in file.suffixes:
        return file.read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        stripped = Path(folder, file.name)
        subprocess.run([setting(build, "CMAKE_STRIP"), "--strip-unneeded", "-o", stripped, file], check=True)
        return stripped.read_bytes()


def pack(build: Path, out: Path, compression: int = zipfile.ZIP_DEFLATED) -> Path:
    tag = f"cp310-abi3-linux_{os.uname().machine}"
    info = f"ash_lang-{version()}.dist-info"
    wheel = out / f"ash_lang-{version()}-{tag}.whl"
    record = []
    with zipfile.ZipFile(wheel, "w") as archive:

        def add(name: str, data: bytes) -> None:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, compression)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
            record.append(f"{name},sha256={digest},{len(data)}\n")

        for name, file in files_of(build):
            add(f"ash_lang/{name}", contents_of(file, build))
        add(f"{info}/METADATA", metadata())
        add(f"{info}/WHEEL", WHEEL.format(tag=tag).encode())
        add(f"{info}/RECORD", f"{''.join(record)}{info}/RECORD,,\n".encode())
    return wheel


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    headers = Path(sysconfig.get_path("include"))
    missing = [tool for tool in ("cmake", "ninja") if shutil.which(tool) is None]
    missing += [] if (headers / "Python.h").exists() else [f"{headers}/Python.h"]
    if missing:
        sys.exit(f"ash-lang cannot be built without {', '.join(missing)}; docs/installing.md lists what it needs")
    with tempfile.TemporaryDirectory() as build:
        options = [
            "-DCMAKE_BUILD_TYPE=Release",
            "-DASH_TESTS=OFF",
            "-DASH_MPI=OFF",
            f"-DPython3_EXECUTABLE={sys.executable}",
        ]
        subprocess.run(["cmake", "-S", ROOT, "-B", build, "-G", "Ninja", *options], check=True)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
        subprocess.run(["cmake", "--build", build, "--target", "python_package", "--parallel", jobs], check=True)
        return pack(Path(build), Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"ash_lang-{version()}"
    files = subprocess.check_output(["git", "-C", ROOT, "ls-files", "-z"], text=True).split("\0")[:-1]
    with (
        tarfile.open(Path(sdist_directory, f"{name}.tar.gz"), "w:gz") as archive,
        tempfile.NamedTemporaryFile() as info,
    ):
        for file in files:
            archive.add(ROOT / file, f"{name}/{file}")
        Path(info.name).write_bytes(metadata())
        archive.add(info.name, f"{name}/PKG-INFO")
    return f"{name}.tar.gz"


if __name__ == "__main__":
    quick = sys.argv[3:] == ["--quick"]
    print(pack(Path(sys.argv[1]), Path(sys.argv[2]), zipfile.ZIP_STORED if quick else zipfile.ZIP_DEFLATED))
