# Run this suite with `askfirst eval`. Its paths start at this file's folder.
cases: cases.csv        # One request a row: is it ambiguous, and what does the user really want?
policy: policy.yaml     # Which arguments must not be guessed.
tools: tools.py:TOOLS

agent:
  # A scripted stand-in, so that the first run needs no key and no download. Put your own agent
  # in its place, or replace this line with a model for the built-in tool loop:
  #   model: local      # or anthropic:NAME, or openai:NAME
  #   system: You write sales reports for a retail chain.
  python: agent.py:run

user: rules             # The simulated user: rules, or a model.
