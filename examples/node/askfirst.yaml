agent:
  command: [node, agent.js]
  # Or https://api.openai.com/v1, with OPENAI_API_KEY and MODEL set.
  upstream: local:HuggingFaceTB/SmolLM3-3B
policy: policy.yaml
cases: cases.yaml
run_writes: true  # The gym is made up.
