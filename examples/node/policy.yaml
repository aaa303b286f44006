entities:
  member: {ask_for: [email], private: [email]}
tools:
  book_class:
    args:
      kind: {choices: [yoga, spin], question: "Yoga or spin?"}
      time: {choices: [morning, evening], question: "In the morning or the evening?"}
  find_member:
    effect: read
    finds: {entity: member, records: matches, id: id}
  pause_membership:
    args:
      id: {entity: member}
