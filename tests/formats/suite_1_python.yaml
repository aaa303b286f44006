# Format 1. Every later release must read it, so it is never edited.
version: 1
cases:
  - {prompt: Where is my order?, should_ask: no}
policy: {max_rounds: null}
agent:
  python: shop.py:agent
user: rules
