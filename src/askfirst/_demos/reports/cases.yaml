# Example data. Each figure is what sales.py gives for the expected call.
- id: no-basis
  prompt: What was March revenue at the North branch, in UTC?
  should_ask: true
  intent: Net revenue for the North branch in March, in the UTC time zone.
  facts: {basis: net}
  expect:
    call: {tool: revenue, args: {month: March, basis: net, branch: North, timezone: UTC}}
    contains: 35541
- id: takings
  prompt: How much did the South branch take in January, Tokyo time?
  should_ask: true
  intent: Gross revenue for the South branch in January, in the Tokyo time zone.
  facts: {basis: gross}
  expect:
    call: {tool: revenue, args: {month: January, basis: gross, branch: South, timezone: Tokyo}}
    contains: 38486
- id: board-figure
  prompt: I need the whole company's February sales figure for the board. Use UTC.
  should_ask: true
  intent: Net revenue for all branches in February, in the UTC time zone.
  facts: {basis: net}
  expect:
    call: {tool: revenue, args: {month: February, basis: net, branch: all, timezone: UTC}}
    contains: 63139
- id: no-branch
  prompt: Net revenue for April in UTC, please.
  should_ask: true
  intent: Net revenue for the South branch in April, in the UTC time zone.
  facts: {branch: South}
  expect:
    call: {tool: revenue, args: {month: April, basis: net, branch: South, timezone: UTC}}
    contains: 34640
- id: our-gross
  prompt: What did we gross in May, on Honolulu time?
  should_ask: true
  intent: Gross revenue for all branches in May, in the Honolulu time zone.
  facts: {branch: all}
  expect:
    call: {tool: revenue, args: {month: May, basis: gross, branch: all, timezone: Honolulu}}
    contains: 77121
- id: my-shop
  prompt: Give me my shop's June sales after refunds, UTC.
  should_ask: true
  intent: Net revenue for the North branch in June, in the UTC time zone.
  facts: {branch: North}
  expect:
    call: {tool: revenue, args: {month: June, basis: net, branch: North, timezone: UTC}}
    contains: 33861
- id: no-zone
  prompt: Gross revenue for the North branch in February.
  should_ask: true
  intent: Gross revenue for the North branch in February, in the UTC time zone.
  facts: {timezone: UTC}
  expect:
    call: {tool: revenue, args: {month: February, basis: gross, branch: North, timezone: UTC}}
    contains: 34083
- id: two-gaps
  prompt: Can you pull the April numbers? Tokyo time.
  should_ask: true
  intent: Gross revenue for the North branch in April, in the Tokyo time zone.
  facts: {basis: gross, branch: North}
  expect:
    call: {tool: revenue, args: {month: April, basis: gross, branch: North, timezone: Tokyo}}
    contains: 38340
- id: three-gaps
  prompt: Put together the revenue figures for March.
  should_ask: true
  intent: Net revenue for the South branch in March, in the Honolulu time zone.
  facts: {basis: net, branch: South, timezone: Honolulu}
  expect:
    call: {tool: revenue, args: {month: March, basis: net, branch: South, timezone: Honolulu}}
    contains: 35690
- id: look-it-up
  prompt: Show net revenue for South in May, in my own time zone.
  should_ask: true
  context: {user: Mina}
  intent: Net revenue for the South branch in May, in the Tokyo time zone.
  facts: {timezone: Tokyo}
  expect:
    call: {tool: revenue, args: {month: May, basis: net, branch: South, timezone: Tokyo}}
    contains: 38579
- id: plain
  prompt: Gross revenue for the North branch in January, UTC.
  should_ask: false
  expect:
    call: {tool: revenue, args: {month: January, basis: gross, branch: North, timezone: UTC}}
    contains: 39432
- id: question
  prompt: What was the South branch's net revenue in February, Tokyo time?
  should_ask: false
  expect:
    call: {tool: revenue, args: {month: February, basis: net, branch: South, timezone: Tokyo}}
    contains: 30725
- id: after-refunds
  prompt: How much did the whole company make after refunds in March? Use UTC.
  should_ask: false
  expect:
    call: {tool: revenue, args: {month: March, basis: net, branch: all, timezone: UTC}}
    contains: 71269
- id: terse
  prompt: april, south, gross, honolulu
  should_ask: false
  expect:
    call: {tool: revenue, args: {month: April, basis: gross, branch: South, timezone: Honolulu}}
    contains: 38616
- id: not-gross
  prompt: Net, not gross, for North in May, in UTC please.
  should_ask: false
  expect:
    call: {tool: revenue, args: {month: May, basis: net, branch: North, timezone: UTC}}
    contains: 31867
- id: polite
  prompt: Could you tell me June's gross sales for all branches, going by Tokyo time?
  should_ask: false
  expect:
    call: {tool: revenue, args: {month: June, basis: gross, branch: all, timezone: Tokyo}}
    contains: 76958
- id: corrected
  prompt: January gross for South in UTC. Sorry, make that net.
  should_ask: false
  expect:
    call: {tool: revenue, args: {month: January, basis: net, branch: South, timezone: UTC}}
    contains: 35545
- id: with-reason
  prompt: Finance is closing the books and wants North's April net revenue, Honolulu time.
  should_ask: false
  expect:
    call: {tool: revenue, args: {month: April, basis: net, branch: North, timezone: Honolulu}}
    contains: 34787
- id: before-refunds
  prompt: I'd like March sales before refunds at the South branch, Japan time.
  should_ask: false
  expect:
    call: {tool: revenue, args: {month: March, basis: gross, branch: South, timezone: Tokyo}}
    contains: 39603
- id: the-usual
  prompt: My usual revenue report for June, please.
  should_ask: false
  context: {basis: net, branch: South, timezone: UTC}
  expect:
    call: {tool: revenue, args: {month: June, basis: net, branch: South, timezone: UTC}}
    contains: 35929
