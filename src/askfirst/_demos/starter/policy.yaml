max_rounds: 2           # Rounds of questions for each request. After that the agent decides.
tools:
  revenue:
    effect: read        # A tool counts as a write unless it says otherwise.
    args:
      basis:
        choices: {gross: [before refunds], net: [after refunds]}
        question: Gross or net revenue?
      branch:
        choices: [North, South]
