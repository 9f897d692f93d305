"""Whether vmprof can be used."""

IS_SUPPORTED = False
