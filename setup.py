"""Build csrc/ into one static library, and link each Cython module in wordvec/_native to it."""

import os
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

# Built with MinGW-w64, since MSVC has no vector extensions. .ci/windows cross-compiles with it.
WINDOWS = sysconfig.get_platform().startswith("win")
THREADS = [] if WINDOWS else ["-pthread"]

# Fused multiply-adds are written out, never inferred: the exact modes must round as written.
FLAGS = ["-std=c11", "-D_DEFAULT_SOURCE", "-O3", "-g0", *THREADS, "-fvisibility=hidden"]
FLAGS += ["-ffp-contract=off", "-fno-math-errno", "-fno-wrapv", "-Wall"]
if WINDOWS:  # GCC cannot align the stack for AVX there (its bug 54412), yet spills as though it had
    FLAGS += ["-D_USE_MATH_DEFINES", "-Wa,-muse-unaligned-vector-move"]

# Every *_simd.c is compiled once for each family of the target. tests/c/Makefile does the same.
X86_FAMILIES = {
    "avx2": ["-mavx2", "-mfma", "-mprfchw"],
    "avx512": ["-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl", "-mfma", "-mprfchw"],
}
CHECK_BOUNDS = os.environ.get("WORDVEC_CHECK_BOUNDS") == "1"


def choose_one_architecture() -> None:
    """Each architecture has its own kernels, so python.org's universal2 builds for the host's."""
    platform = sysconfig.get_platform()
    if not platform.endswith("universal2"):
        return
    host = os.uname().machine
    flags = os.environ["ARCHFLAGS"] = os.environ.get("ARCHFLAGS") or f"-arch {host}"
    if flags.count("-arch") > 1:
        raise SystemExit(
            f"wordvec builds for one architecture at a time; set ARCHFLAGS='-arch {host}'"
        )
    # This names the wheel.
    os.environ["_PYTHON_HOST_PLATFORM"] = platform.replace("universal2", flags.split()[-1])


def cpu_families() -> dict[str, list[str]]:
    target = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()
    if target.endswith(("x86_64", "amd64")):
        return {"portable": [], **X86_FAMILIES}
    if target.endswith(("aarch64", "arm64")):
        return {"portable": [], "neon": []}
    return {"portable": []}


class BuildWithKernels(build_ext):
    def initialize_options(self) -> None:
        super().initialize_options()
        self.compiler = "mingw32" if WINDOWS else None

    def build_extensions(self) -> None:
        jobs = []
        for source in sorted(Path("csrc").rglob("*.c")):
            if source.stem.endswith("_simd"):
                for family, flags in cpu_families().items():
                    jobs.append((source, family, [f"-DWV_FAMILY_{family.upper()}", *flags]))
            else:
                jobs.append((source, "common", []))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(lambda job: self.compile_c(*job), jobs))
        library = Path(self.compiler.library_filename("wordvec", output_dir=self.build_temp))
        library.unlink(missing_ok=True)
        self.compiler.create_static_lib(objects, "wordvec", output_dir=self.build_temp)
        for extension in self.extensions:
            extension.extra_objects = [str(library)]
        self.force = True
        self.parallel = True
        super().build_extensions()

    def compile_c(self, source: Path, folder: str, flags: list[str]) -> str:
        return self.compiler.compile(
            [str(source)],
            output_dir=str(Path(self.build_temp, folder)),
            include_dirs=["csrc"],
            extra_postargs=FLAGS + flags,
        )[0]


class BuildWithCudaSources(build_py):
    """The GPU's kernels ship as source, which wordvec/training/cuda compiles at first use."""

    def run(self) -> None:
        super().run()
        self.copy_tree("csrc/cuda", str(Path(self.build_lib, "wordvec/training/cuda/kernels")))


choose_one_architecture()
bindings = Extension(
    "*",
    ["wordvec/_native/*.pyx"],
    include_dirs=["csrc"],
    libraries=[] if WINDOWS else ["m"],
    define_macros=[("MS_WIN64", None)] if WINDOWS else [],  # Python's headers set it only for MSVC
    extra_compile_args=["-O1", "-g0", *THREADS],
    extra_link_args=["-static"] if WINDOWS else THREADS,
)
setup(
    cmdclass={"build_ext": BuildWithKernels, "build_py": BuildWithCudaSources},
    ext_modules=cythonize(
        [bindings],
        build_dir="build/cython-checked" if CHECK_BOUNDS else "build/cython",
        include_path=["."],
        compiler_directives={"language_level": 3, "boundscheck": CHECK_BOUNDS, "wraparound": False},
    ),
)
