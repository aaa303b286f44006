"""Spanish. Model-translated."""

CALLED = ("spanish", "español", "espanol", "spa")

SENTENCES = {
    "yes": "sí",
    "no": "no",
    "yes_words": (
        "claro, claro que sí, por supuesto, vale, dale, de acuerdo, adelante, correcto, exacto, "
        "perfecto, confirmo, está bien, eso es, así es, hazlo, hágalo"
    ),
    "no_words": (
        "claro que no, mejor no, todavía no, aún no, ahora no, no quiero, no lo hagas, no lo "
        "haga, para nada"
    ),
    "polite_words": "por favor, porfa, gracias, muchas gracias",
    "person_words": "persona, humano, agente, operador, asesor, encargado, alguien",
    "either": "{most} o {last}",
    "separator": ", ",
    "id_of": "número de {noun}",
    "with_options": "{question} ({options})",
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
    "already_handed_over": "Esta conversación ya está en manos de una persona.",
    "withheld": "[Este mensaje se ha retenido.]",
    "assumptions": "Suposiciones:",
    "not_asked": "Decidido sin preguntar: {question}",
    "not_answered": "Decidido sin respuesta: {question}",
    "default_value": "el valor predeterminado",
    "own_words": "Otra cosa",
    "menu_help": "(flechas o un número, y después Intro)",
    "your_answer": "Su respuesta:",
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
