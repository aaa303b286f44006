entities:
  customer: {ask_for: [email], private: [email, address]}
tools:
  find:
    effect: read
    finds: {entity: customer, records: matches, id: id}
  flag:
    args:
      customer_id: {entity: customer}
  refund:
    args:
      customer_id: {entity: customer}
      method: {choices: [card, voucher]}
    after: {tool: flag, same: customer_id}
