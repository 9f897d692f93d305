"""The environment of the running program."""

import os


def r_getenv(name):
    # type: (str) -> str | None
    return os.environ.get(name)


def r_putenv(name, value):
    # type: (str, str) -> None
    os.environ[name] = value


def r_unsetenv(name):
    # type: (str) -> None
    if name in os.environ:
        del os.environ[name]


def r_envkeys():
    # type: () -> list[str]
    return list(os.environ.keys())


def r_envitems():
    # type: () -> list[tuple[str, str]]
    return list(os.environ.items())


getenv_llimpl, putenv_llimpl, unsetenv_llimpl = r_getenv, r_putenv, r_unsetenv
envkeys_llimpl, envitems_llimpl = r_envkeys, r_envitems
