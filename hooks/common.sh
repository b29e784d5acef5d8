# Sourced by the other scripts. It ends the script when the plugin has nothing to do, and defines
# `find_memem`, which fails when the package is missing, and `run_memem`, which ends in it.

# `memem install claude` puts these hooks in the settings, and sets MEMEM_COMMAND for them. Then
# the plugin leaves the work to those.
if [ -n "$CLAUDE_PLUGIN_ROOT" ] && [ -z "$MEMEM_COMMAND" ]; then
    grep -qsE '"command" *:.*(MEMEM_COMMAND=|memem[^ ]* hook session-start)' \
        "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json" && exit 0
fi

find_memem() {
    python=
    for memem in "$MEMEM_COMMAND" memem "$HOME/.local/bin/memem"; do
        command -v "$memem" >/dev/null && return
    done
    python=${MEMEM_PYTHON:-python3}
    "$python" -P -c 'import memem_cli' 2>/dev/null
}

run_memem() {
    [ -n "$python" ] && exec "$python" -P -m memem_cli "$@"
    exec "$memem" "$@"
}
