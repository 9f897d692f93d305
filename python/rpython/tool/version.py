"""The version of the toolchain's checkout."""


def get_repo_version_info(hgexe=None, root=None):
    # type: (str | None, str | None) -> tuple[str, str]
    """The branch and the revision, which are unknown: keelback is not run from a checkout."""
    return "?", "?"
