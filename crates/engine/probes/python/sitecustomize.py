"""Starts the probe, then steps aside for the sitecustomize that would have run. Python 2 reads this file too."""

import os
import sys

_FOLDER = os.path.dirname(__file__)
_SUPPORTED = sys.version_info >= (3, 8) and sys.implementation.name == "cpython"

if _SUPPORTED:
    import _unmoved.start
else:
    _NOTE = "only files, output and processes are seen in this Python (%d.%d); the probe needs CPython 3.8 or later"
    with open(os.path.join(os.path.dirname(_FOLDER), "channel"), "a") as _channel:
        _channel.write('{"note": "' + _NOTE % sys.version_info[:2] + '"}\n')

sys.path[:] = [entry for entry in sys.path if entry != _FOLDER]
sys.path_importer_cache.pop(_FOLDER, None)
if _SUPPORTED:
    _unmoved.start.install()

# Python 2 empties a module that nothing refers to. Where there is no other, `site` expects the ImportError.
_this = sys.modules.pop(__name__)
__import__("sitecustomize")
