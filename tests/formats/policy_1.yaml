# Format 1, with every key. Every later release must read it, so it is never edited.
version: 1
max_rounds: 3
entities:
  customer:
    ask_for: [email, postcode]
    private: [email, address.street]
  order:
    ask_for: order_id
    match_on: ["items[].name"]
    confirm: true
tools:
  find_customers:
    effect: read
    failed: "status == 'down'"
    finds: {entity: customer, records: matches, id: customer_id, total: match_count, by: [name, email]}
  list_orders:
    effect: read
    finds:
      - {entity: order, id: order_id}
    args:
      customer_id: {entity: customer}
  get_profile:
    effect: read
    provides: {currency: settings.currency}
  check_access: {effect: read}
  refund:
    effect: write
    args:
      "order_ids[]": {entity: order}
      method:
        choices: {card: [original payment], voucher: store credit}
        question: To the card, or as a voucher?
      receipt: {choices: [yes, no]}
      amount: {stated: true, assume: false}
      currency: {stated: true}
    after:
      - {tool: check_access, same: [customer_id], when: allowed}
  ask_customer: {effect: ask}
  transfer: {effect: handoff}
  log_note:
before_answer:
  - tool: get_profile
