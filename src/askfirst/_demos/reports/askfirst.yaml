cases: cases.yaml
policy: policy.yaml
tools: sales.py:tools
max_steps: 6
agent:
  model: local
  system: |-
    You report sales figures for a retail chain. Get every figure by calling revenue. Then answer in one sentence, with the figure.
    Gross is before refunds. Net is after refunds.
