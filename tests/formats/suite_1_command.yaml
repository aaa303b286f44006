# Format 1. Every later release must read it, so it is never edited.
version: 1
cases:
  - {prompt: Where is my order?, should_ask: no, must_pass: yes}
agent:
  command: [node, agent.js]
  upstream: local
