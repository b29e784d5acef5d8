#!/bin/sh
# Stop, StopFailure, PreCompact and SessionEnd: queue the input, detach the miner, print nothing.
exec >/dev/null 2>&1 3<&0
case $0 in */*) . "${0%/*}/common.sh" ;; *) . ./common.sh ;; esac
find_memem || exit 0
# With the hooks off nothing is queued. The session is only noted, so that `mine` leaves it out.
case $MEMEM_HOOK_DISABLE in '' | 0 | false | no | off) ;; *) (run_memem hook stop <&3); exit 0 ;; esac
queue=${MEMEM_DIR:-${CORTEX_DIR:-$HOME/.memem}}/queue name=$$.payload
while [ -e "$queue/$name" ]; do name=0$name; done
if { [ -d "$queue" ] || mkdir -m 700 "$queue"; } && cat >"$queue/$name"; then
    run_memem hook drain "$name" 3<&- &
else
    # There is no state folder at that place yet, so Python finds or makes it.
    run_memem hook stop <&3 &
fi
exit 0
