#!/bin/sh
# The plugin has no `memem install` to ask about a model, so it points to /memem:model, once.
offered=$CLAUDE_PLUGIN_DATA/offered-model state=${MEMEM_DIR:-$HOME/.memem}
[ -e "$offered" ] || [ "$CLAUDE_CODE_SESSION_ATTENDED" = 0 ] && exit 0
[ -n "$MEMEM_HOOK_DISABLE$MEMEM_LLM$MEMEM_LLM_PRESET$MEMEM_LLM_CONSENT" ] && exit 0
[ -e "$state/.miner-opted-in" ] && exit 0
grep -qsE 'llm(_consent|_preset)? *=' "$state/config.toml" && exit 0
. "$CLAUDE_PLUGIN_ROOT/hooks/common.sh"
find_memem && mkdir -p "$CLAUDE_PLUGIN_DATA" && touch "$offered" || exit 0
echo '{"systemMessage": "memem learns with rules, and sends nothing to a model. For better notes, /memem:model lets you allow one."}'
