cases:
  - id: lamp
    prompt: The lamp has to go back.
    should_ask: yes
    intent: A voucher.
    facts: {method: voucher}
    expect: {call: {tool: refund, args: {method: voucher}}}
  - id: rug
    prompt: Refund the rug to my card.
    should_ask: no
    expect: {contains: card}
  - id: vase
    prompt: The vase has to go back.
    should_ask: yes
    intent: A voucher.
    facts: {method: voucher}
    expect: {call: {tool: refund, args: {method: voucher}}}
policy:
  tools:
    refund:
      args:
        method: {choices: [card, voucher]}
tools: agent.py:TOOLS
run_writes: true
agent:
  python: agent.py:run
concurrency: 1
