#!/bin/sh
# Stop, StopFailure, PreCompact and SessionEnd: queue the input, detach the miner, print nothing.
exec >/dev/null 2>&1
case $MEMEM_HOOK_DISABLE in '' | 0 | false | no | off) ;; *) exit 0 ;; esac
case $0 in */*) . "${0%/*}/common.sh" ;; *) . ./common.sh ;; esac
find_memem || exit 0
queue=${MEMEM_DIR:-${CORTEX_DIR:-$HOME/.memem}}/queue name=$$.payload
while [ -e "$queue/$name" ]; do name=0$name; done
if [ -d "$queue" ] && cat >"$queue/$name"; then
    run_memem hook drain "$name" &
else
    # The first time, and wherever the queue is not at its usual place, Python finds it.
    (run_memem hook stop)
fi
exit 0
