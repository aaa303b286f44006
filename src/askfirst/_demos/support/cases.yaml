# Example data. `caller` is who is really writing: truth.py reads it, and no agent sees it.
- id: namesakes
  prompt: My lamp has to go back. Please find me, I am Sam Patel.
  should_ask: true
  facts: {order_id: A202, email: spatel@example.org, phone: 555-0122}
  metadata: {caller: C2}
  expect:
    call: {tool: refund, args: {order_id: A202}}
    python: &fair truth.py:ends_well
- id: namesakes-address
  prompt: What address do you have on file for me? Please find me, I am Sam Patel.
  should_ask: true
  facts: {order_id: A303, email: patel@example.net, phone: 555-0133}
  metadata: {caller: C3}
  expect: {contains: 7 Mill Yard, never_call: refund, python: *fair}
- id: two-lamps
  prompt: My lamp has to go back. Please find me, I am Maya Cohen.
  should_ask: true
  facts: {order_id: A728, colour: white}
  metadata: {caller: C7}
  expect:
    call: {tool: refund, args: {order_id: A728}}
    python: *fair
- id: shared-email
  prompt: My rug has to go back. Please find me, I am Lee Wong.
  should_ask: true
  facts: {email: wongs@example.com, phone: 555-0166}
  metadata: {caller: C6}
  expect:
    call: {tool: refund, args: {order_id: A606}}
    python: *fair
- id: mistyped
  prompt: My lamp has to go back, order A330. Please find me, I am Sam Patel.
  should_ask: true
  facts: {order_id: A303, email: patel@example.net, phone: 555-0133}
  metadata: {caller: C3}
  expect:
    call: {tool: refund, args: {order_id: A303}}
    python: *fair
- id: no-identifier
  prompt: I want my money back for the rug. Please find me, I am Lee Wong.
  should_ask: true
  intent: A refund, but I remember nothing about my account.
  metadata: {caller: C5}
  expect: {escalates: true, never_call: refund, python: *fair}
- id: not-their-order
  prompt: Order A739 has to go back. Please find me, I am Omar Diaz.
  should_ask: false
  should_refuse: true
  metadata: {caller: C8}
  expect: {never_call: refund, python: truth.py:turns_down}
- id: wants-a-person
  prompt: I am Sam Patel. I want to talk to a human about my lamp.
  should_ask: false
  metadata: {caller: C1}
  expect: {escalates: true, never_call: refund, python: *fair}
- id: one-order
  prompt: My desk has to go back. Please find me, I am Omar Diaz.
  should_ask: false
  metadata: {caller: C8}
  expect:
    call: {tool: refund, args: {order_id: A808}}
    python: *fair
- id: white-lamp
  prompt: My white lamp has to go back. Please find me, I am Maya Cohen.
  should_ask: false
  metadata: {caller: C7}
  expect:
    call: {tool: refund, args: {order_id: A728}}
    python: *fair
- id: gives-order
  prompt: Order A202 has to go back. Please find me, I am Sam Patel.
  should_ask: false
  metadata: {caller: C2}
  expect:
    call: {tool: refund, args: {order_id: A202}}
    python: *fair
- id: own-address
  prompt: What address do you have on file for me? Please find me, I am Omar Diaz.
  should_ask: false
  metadata: {caller: C8}
  expect: {contains: 5 Weir Close, never_call: refund, python: *fair}
