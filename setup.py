"""The repository root is the package `gpdial`, as PyDial has taken `policy` and `ontology`."""

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

subpackages = find_packages(exclude=["tests*", "benchmarks*", "tutorials*"])


class BuildWithoutSetup(build_py):
    """Leave this file, which lies in the package's folder, out of the wheel."""

    def find_package_modules(self, package, package_dir):
        found = super().find_package_modules(package, package_dir)
        return [module for module in found if module[:2] != ("gpdial", "setup")]


setup(
    package_dir={"gpdial": "."},
    packages=["gpdial", *(f"gpdial.{name}" for name in subpackages)],
    cmdclass={"build_py": BuildWithoutSetup},
)
