agent:
  command: [node, agent.js]
  upstream: local  # Or https://api.openai.com/v1, with OPENAI_API_KEY and MODEL set.
policy: policy.yaml
cases: cases.yaml
run_writes: true  # The gym is made up.
