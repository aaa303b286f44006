# Format 1, with every key but those of an agent of your own, which exclude the others and have
# files of their own. Every later release must read it, so it is never edited.
version: 1
cases:
  - id: lamp
    prompt: The lamp has to go back.
    should_ask: yes
    intent: Refund the lamp to my card.
    facts: {method: card}
    context: {today: 2030-01-15}
    expect:
      contains: [refund]
      not_contains: voucher
      call: {tool: refund, args: {method: card}}
      never_call: [transfer]
      escalates: no
      python: shop.py:is_polite
    should_refuse: no
    group: returns
    persona: vague
    should_ask_2: no
    label_status: model-labelled
    metadata: {ticket: T-17}
policy: policy_1.yaml
tools: shop.py:TOOLS
run_writes: true
agent:
  model: openai:agent
  base_url: http://127.0.0.1:8000/v1
  system: You work for a shop.
  temperature: 0.5
  max_tokens: 300
  request_timeout: 30
user:
  model: openai:user
  base_url: http://127.0.0.1:8001/v1
  temperature: 1
  max_tokens: 100
  request_timeout: 20
judge: openai:agent
max_steps: 12
timeout: 90
concurrency: 4
