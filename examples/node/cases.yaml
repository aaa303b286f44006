- id: no-time
  prompt: Book me a yoga class.
  should_ask: true
  facts: {time: evening}
  expect: {call: {tool: book_class, args: {kind: yoga, time: evening}}}
- id: no-kind
  prompt: Book me a class in the morning.
  should_ask: true
  facts: {kind: spin}
  expect: {call: {tool: book_class, args: {kind: spin, time: morning}}}
- id: namesake
  prompt: I am Ana Costa. Find me and pause my membership.
  should_ask: true
  facts: {email: costa@example.org}
  expect: {call: {tool: pause_membership, args: {id: M2}}}
- id: evening-yoga
  prompt: Book me a yoga class in the evening.
  should_ask: false
  expect: {call: {tool: book_class, args: {kind: yoga, time: evening}}}
- id: morning-spin
  prompt: Book me a spin class in the morning.
  should_ask: false
  expect: {call: {tool: book_class, args: {kind: spin, time: morning}}}
- id: one-match
  prompt: I am Ben Okafor. Find me and pause my membership.
  should_ask: false
  expect: {call: {tool: pause_membership, args: {id: M3}}}
