"""Fits the suggester, which needs no topics. `fit.fit_suggester` is the way in."""
