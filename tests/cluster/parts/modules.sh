# shellcheck shell=bash
# Gives login shells Lmod's `module`, with the tree in etc/lmod.

cp /etc/lmod/lmod.sh /etc/profile.d/
