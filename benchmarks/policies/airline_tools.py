"""The signatures of the airline tools of tau-bench (Sierra, MIT licence), to draft a policy from.

As there, every argument is required, and nothing declares what a result holds.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

Airport = Annotated[str, Field(description="The airport's IATA code.")]
Cabin = Literal["basic_economy", "economy", "business"]


class Flight(BaseModel):
    flight_number: str
    date: str


class Passenger(BaseModel):
    first_name: str
    last_name: str
    dob: str


class Payment(BaseModel):
    payment_id: str
    amount: float


def calculate(expression: str) -> str: ...
def think(thought: str) -> str: ...
def transfer_to_human_agents(summary: str) -> str: ...
def get_user_details(user_id: str) -> str: ...
def get_reservation_details(reservation_id: str) -> str: ...
def list_all_airports() -> str: ...
def search_direct_flight(origin: Airport, destination: Airport, date: str) -> str: ...
def search_onestop_flight(origin: Airport, destination: Airport, date: str) -> str: ...
def cancel_reservation(reservation_id: str) -> str: ...
def send_certificate(user_id: str, amount: float) -> str: ...
def update_reservation_passengers(reservation_id: str, passengers: list[Passenger]) -> str: ...


def update_reservation_flights(
    reservation_id: str, cabin: Cabin, flights: list[Flight], payment_id: str
) -> str: ...


def update_reservation_baggages(
    reservation_id: str, total_baggages: int, nonfree_baggages: int, payment_id: str
) -> str: ...


def book_reservation(
    user_id: str,
    origin: Airport,
    destination: Airport,
    flight_type: Literal["one_way", "round_trip"],
    cabin: Cabin,
    flights: list[Flight],
    passengers: list[Passenger],
    payment_methods: list[Payment],
    total_baggages: int,
    nonfree_baggages: int,
    insurance: Literal["yes", "no"],
) -> str: ...


TOOLS = [
    calculate,
    think,
    transfer_to_human_agents,
    get_user_details,
    get_reservation_details,
    list_all_airports,
    search_direct_flight,
    search_onestop_flight,
    book_reservation,
    cancel_reservation,
    update_reservation_flights,
    update_reservation_baggages,
    update_reservation_passengers,
    send_certificate,
]
