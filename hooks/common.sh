# Sourced by the other scripts. It ends the script when the plugin has nothing to do, and defines
# `find_memem`, which fails when the package is missing, and `run_memem`, which ends in it.

# After `memem install claude` the settings have these hooks, so the plugin leaves the work to them.
case $0 in "${CLAUDE_PLUGIN_ROOT:-//}"/*)
    grep -qsE 'MEMEM_PYTHON=.*hooks.*\.sh|memem(_cli)?[^ ]* hook ' \
        "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json" && exit 0
esac

find_memem() {
    [ -n "$MEMEM_PYTHON" ] && command -v "$MEMEM_PYTHON" >/dev/null && python=$MEMEM_PYTHON && return
    python= PATH=$PATH:$HOME/.local/bin
    command -v memem >/dev/null && return
    python=python3
    python3 -P -c 'import memem_cli' 2>/dev/null
}

run_memem() {
    [ -n "$python" ] && exec "$python" -P -m memem_cli "$@"
    exec memem "$@"
}
