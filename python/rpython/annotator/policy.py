"""The original's policy for its inference, which a target may return. It is not consulted."""


class AnnotatorPolicy(object):
    pass
