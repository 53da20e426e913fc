# RUN lines are bash. On their PATH are SpawnSan's commands, LLVM's (clang, FileCheck, not, split-file) and
# those of tests/support. Files under a directory named Inputs are not tests.
import os
import resource
import subprocess
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent
build = Path(config.build_dir)

config.name = "SpawnSan"
config.test_format = lit.formats.ShTest(execute_external=True)
config.test_source_root = str(tests)
config.test_exec_root = str(build / "tests")
config.suffixes = [".c", ".cpp", ".cilk", ".ll", ".test"]
config.excludes = ["Inputs", "channel", "core", "oracle", "report", "span", "support", "torus"]

config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), str(tests / "support"), config.llvm_tools_dir, config.environment["PATH"]]
)
config.substitutions += [
    ("%{lib}", str(build / "lib" / "spawnsan")),
    ("%{build}", str(build)),
    ("%{source}", str(tests.parent)),
    ("%{workloads}", str(tests.parent / "workloads")),
]

# .ci/run fetches it.
if (build / "sarif-schema.json").exists():
    config.available_features.add("sarif-schema")

if os.geteuid() == 0:
    config.available_features.add("root")
if subprocess.run(["unshare", "-rnpf", "--mount-proc", "true"], capture_output=True).returncode == 0:
    config.available_features.add("namespaces")

# A runaway compiler or program must fail its own test, and not take the machine with it.
resource.setrlimit(resource.RLIMIT_CPU, (180, resource.getrlimit(resource.RLIMIT_CPU)[1]))
resource.setrlimit(resource.RLIMIT_AS, (8 << 30, resource.getrlimit(resource.RLIMIT_AS)[1]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
