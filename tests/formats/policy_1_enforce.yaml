# Format 1. Every later release must read it, so it is never edited.
tools:
  refund:
    args: {amount: {stated: true}}
    enforce: true
