entities:
  customer:
    ask_for: [order_id, email, phone]
    private: [email, phone, address]
  order:
    ask_for: [order_id]
    match_on: [item, colour]
tools:
  find_customer:
    effect: read
    finds: {entity: customer, records: matches, id: customer_id, total: match_count}
  list_orders:
    effect: read
    args:
      customer_id: {entity: customer}
    finds: {entity: order, records: matches, id: order_id, total: match_count}
  check_access:
    effect: read
    args:
      customer_id: {entity: customer}
      order_id: {entity: order}
  refund:
    args:
      order_id: {entity: order}
    after:
      - {tool: check_access, same: [order_id], when: allowed}
  transfer_to_human:
    effect: handoff
