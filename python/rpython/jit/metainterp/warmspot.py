"""The original can run its JIT untranslated. This one runs only in a built program."""


def jittify_and_run(*arguments, **options):
    # type: (*object, **object) -> None
    raise NotImplementedError("the JIT runs only in a built program: use `keelback run -Ojit`")


ll_meta_interp = jittify_and_run
