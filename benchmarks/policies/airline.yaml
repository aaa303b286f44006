# A policy for the airline tools of tau-bench (Sierra, MIT licence).
max_rounds: null
entities:
  user:
    ask_for: [user_id]
  reservation:
    ask_for: [reservation_id]
    match_on: [origin, destination, "flights[].flight_number", "flights[].date"]
    # The airline's own rules make the agent name a reservation and get a yes before a change.
    confirm: true
tools:
  get_user_details:
    effect: read
    args: {user_id: {entity: user}}
    finds: {entity: reservation, records: reservations}
  get_reservation_details:
    effect: read
    finds: {entity: reservation, id: reservation_id}
    provides: {user_id: user_id}
  list_all_airports: {effect: read}
  search_direct_flight: {effect: read}
  search_onestop_flight: {effect: read}
  calculate: {effect: read}
  think: {effect: read}
  transfer_to_human_agents: {effect: handoff}
  book_reservation:
    args: {user_id: {entity: user}}
    # It returns the reservation that it made, whatever its arguments.
    finds: {entity: reservation, id: reservation_id, by: []}
  send_certificate:
    args: {user_id: {entity: user}}
  cancel_reservation: &changes_a_reservation
    args: {reservation_id: {entity: reservation}}
  update_reservation_flights: *changes_a_reservation
  update_reservation_baggages: *changes_a_reservation
  update_reservation_passengers: *changes_a_reservation
