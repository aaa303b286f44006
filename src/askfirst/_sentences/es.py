"""Spanish. Model-translated."""

CALLED = ("spanish", "español", "espanol")

SENTENCES = {
    "yes": "sí",
    "no": "no",
    "yes_words": "sí, sí por favor, claro, vale, de acuerdo, adelante, correcto, confirmo",
    "no_words": "no, no gracias, mejor no, todavía no",
    "person_words": "persona, humano, agente, operador, asesor, encargado, alguien",
    "either": "{most} o {last}",
    "separator": ", ",
    "which_choice": "¿Qué opción prefiere para «{name}»?",
    "what_value": "¿Qué debo indicar en «{name}»?",
    "what_value_of": "¿Qué debo indicar en «{name}»? Puede ser {choices}.",
    "identify": "Para encontrar el registro de {noun} correcto, ¿podría darme su {name}?",
    "check_identifier": (
        "Aún no encuentro el registro de {noun}. ¿Podría revisar su {name} y enviar el dato de "
        "nuevo?"
    ),
    "pick_record": "¿A qué {noun} se refiere?",
    "name_record": "¿A qué {noun} se refiere? Indíqueme su {name}, por favor.",
    "describe_record": (
        "¿A qué {noun} se refiere? Indíqueme su {name}, o algún dato como {details}."
    ),
    "confirm_record": "¿Se refiere a {noun} {record}?",
    "confirm_action": "¿Sigo adelante con esto: {action}?",
    "confirm_call": "¿Sigo adelante con esto: {action} ({values})?",
    "offer_person": "¿Desea hablar con una persona?",
    "handed_over": "Esto debe atenderlo una persona, así que le paso con alguien del equipo.",
    "assumptions": "Suposiciones:",
    "not_asked": "Decidido sin preguntar: {question}",
    "default_value": "el valor predeterminado",
}

NAMES = {
    "account": "cuenta",
    "address": "dirección",
    "amount": "importe",
    "appointment": "cita",
    "booking": "reserva",
    "customer": "cliente",
    "date": "fecha",
    "date of birth": "fecha de nacimiento",
    "email": "correo electrónico",
    "invoice": "factura",
    "item": "artículo",
    "name": "nombre",
    "order": "pedido",
    "order id": "número de pedido",
    "patient": "paciente",
    "phone": "teléfono",
    "quantity": "cantidad",
    "time": "hora",
    "details": "detalles",
}
