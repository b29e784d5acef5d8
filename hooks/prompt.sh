#!/bin/sh
case $0 in */*) . "${0%/*}/common.sh" ;; *) . ./common.sh ;; esac
find_memem && (run_memem hook prompt)
exit 0
