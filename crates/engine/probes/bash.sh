# shellcheck shell=bash
# Read by every bash script. Bash seeds $RANDOM from the user's id and its parent's, which differ between machines.
{ RANDOM=${SRANDOM:-$$}; } 2>/dev/null
