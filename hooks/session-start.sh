#!/bin/sh
case $0 in */*) . "${0%/*}/common.sh" ;; *) . ./common.sh ;; esac
if find_memem; then
    (run_memem hook session-start)
elif [ -z "$MEMEM_HOOK_DISABLE" ] && [ "$CLAUDE_CODE_SESSION_ATTENDED" != 0 ]; then
    told=${CLAUDE_PLUGIN_DATA:-${MEMEM_DIR:-$HOME/.memem}}/told-to-install
    [ -e "$told" ] && exit 0
    mkdir -p "${told%/*}" && touch "$told"
    # The plugin's folder is the package's source. A name that JSON or a shell would misread stays out.
    case $CLAUDE_PLUGIN_ROOT in '' | *[\"\'\\]*) source=PATH_OF_A_CLONE ;; *) source="'$CLAUDE_PLUGIN_ROOT'" ;; esac
    printf '{"systemMessage": "memem: the plugin needs its Python package. Run `uv tool install %s`, or the same with `pipx install`, then start a new session."}\n' "$source"
fi
exit 0
