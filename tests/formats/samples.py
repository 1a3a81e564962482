from verified_spectral.formats.data import basis
from verified_spectral.formats.source import Source


def read_words(path, alphabet):
    return basis.read_words(Source(path), alphabet)
