From Spectral Require Export Spec.
