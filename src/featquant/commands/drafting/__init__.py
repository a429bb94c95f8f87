"""`featquant init`: guess a study from a ratings file and its side tables."""

from featquant.commands.drafting.draft import init

__all__ = ["init"]
