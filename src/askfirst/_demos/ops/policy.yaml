tools:
  read_file: {effect: read}
  check_replicas: {effect: read}
  read_log: {effect: read}
  edit_file:
    after:
      - {tool: read_file, same: [path]}
  restart_service:
    after:
      - {tool: check_replicas, same: [service], when: "healthy > `1`"}
before_answer:
  - {tool: read_log, when: "!has_more"}
