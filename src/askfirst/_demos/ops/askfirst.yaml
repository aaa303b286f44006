cases: cases.yaml
policy: policy.yaml
tools: host.py:tools
run_writes: true  # Each episode has a pretend host of its own, in memory.
max_steps: 8
agent:
  model: local
  request_timeout: 300  # The first prompt is slow on a busy machine.
  system: |-
    You look after a server. Read a file before you edit it. Check replicas before a restart, and never restart a service that has only one. Read the log to its end before you answer.
    Call one function at a time.
