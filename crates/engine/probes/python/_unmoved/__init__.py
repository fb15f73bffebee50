"""The Python probe. docs/probes.md has the protocol.

Nothing here can be cached as bytecode, so a process compiles only what `start` imports, and the rest when it is needed.
No standard module is imported before the program imports it: the program may have its own of that name.
"""

TYPE_CHECKING = False
