"""The part of the original's JIT that interpreters' tests import."""
