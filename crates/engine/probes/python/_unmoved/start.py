"""What every process installs."""

from __future__ import annotations

from . import channel, imports, reads, sites

# A module, and the part of the probe that patches it once the program has imported it.
_PATCHES = {
    "_datetime": "reads.patch_datetime",
    "asyncio": "reads.patch_asyncio",
    "random": "randomness.patch_random",
    "secrets": "randomness.patch_secrets",
    "uuid": "randomness.patch_uuid",
    "traceback": "hooks.patch_traceback",
    "sqlite3.dbapi2": "sqlite.patch",
    "unittest.case": "unittest_suite.patch_case",
    "unittest.suite": "unittest_suite.patch_suite",
    "unittest.mock": "mocks.patch",
    "mock.mock": "mocks.patch",
    "_pytest.config": "pytest_suite.patch_config",
    "_pytest.assertion.rewrite": "pytest_suite.patch_rewrite",
    "_pytest.capture": "pytest_output.patch_capture",
    "_pytest.tmpdir": "pytest_output.patch_tmpdir",
}


def install() -> None:
    channel.send('{"hello":"python"}')
    sites.install()
    reads.install()
    imports.install()
    for module, patch in _PATCHES.items():
        imports.when_imported(module, patch)
    if channel.REQUEST["stub"] or channel.REQUEST["watch"]:
        from . import collaborators

        collaborators.install()
