"""INVITE: lists as the first visits of a random walk (Jun, Zhu, Rogers, Yang and Yuan, 2015)."""

from verified_spectral.invite.chain import Chain
from verified_spectral.invite.fitting import Fit, fit
from verified_spectral.invite.likelihood import gradient, log_likelihood
from verified_spectral.invite.lists.reading import read_lists
from verified_spectral.invite.loading import load
from verified_spectral.invite.study import audit

__all__ = ["Chain", "Fit", "audit", "fit", "gradient", "load", "log_likelihood", "read_lists"]
