tools:
  add_item:
    args: {sku: {stated: true}}
    repeatable: true
