"""Runs a call scenario's cases. Old versions of Python read this file too."""

import sys

if "_unmoved" not in sys.modules:
    sys.exit("call scenarios need CPython 3.8 or later, and this is " + sys.version.split()[0])

from _unmoved import driver

del sys.path[0]
driver.main()
