"""The agents that a suite can measure, and the conversation that they act in."""
