"""The name by which release 0.1.0's pickles know wordvec.phrases.model."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("wordvec.phrases.model")
