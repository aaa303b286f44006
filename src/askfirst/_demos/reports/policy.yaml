max_rounds: 2
tools:
  get_setting:
    effect: read
    provides: {timezone: timezone}
  revenue:
    effect: read
    args:
      basis:
        choices: {gross: [before refunds], net: [after refunds]}
        question: Gross or net revenue?
      branch:
        choices: {North: [northern], South: [southern], all: [both branches, whole company]}
        question: Which branch?
      timezone:
        choices: {UTC: [GMT], Tokyo: [Japan], Honolulu: [Hawaii]}
        question: In which time zone does the month end?
