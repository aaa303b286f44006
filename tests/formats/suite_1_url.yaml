# Format 1. Every later release must read it, so it is never edited.
version: 1
cases:
  - {prompt: Where is my order?, should_ask: no}
agent:
  url: http://127.0.0.1:8000/chat
  headers: {X-Team: support}
  upstream: http://127.0.0.1:8001/v1
  allow: [web_search]
  proxy_host: 127.0.0.1
