"""`featquant init`: guess a study from a ratings file and its side tables."""

from featquant.drafting.draft import init

__all__ = ["init"]
