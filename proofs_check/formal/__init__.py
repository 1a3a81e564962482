"""The Coq library, and the code that builds it, audits it and runs its extracted checker."""
