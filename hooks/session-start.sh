#!/bin/sh
case $0 in */*) . "${0%/*}/common.sh" ;; *) . ./common.sh ;; esac
if find_memem; then
    (run_memem hook session-start)
elif [ -z "$MEMEM_HOOK_DISABLE" ] && [ "$CLAUDE_CODE_SESSION_ATTENDED" != 0 ]; then
    told=${CLAUDE_PLUGIN_DATA:-${MEMEM_DIR:-$HOME/.memem}}/told-to-install
    [ -e "$told" ] && exit 0
    mkdir -p "${told%/*}" && touch "$told"
    echo '{"systemMessage": "memem: the plugin needs its Python package. Run `uv tool install memem` or `pipx install memem`, then start a new session."}'
fi
exit 0
