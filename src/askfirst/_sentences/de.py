"""German. Model-translated."""

CALLED = ("german", "deutsch")

SENTENCES = {
    "yes": "ja",
    "no": "nein",
    "yes_words": (
        "ja, ja bitte, ja gern, ja gerne, gerne, genau, richtig, einverstanden, in Ordnung"
    ),
    "no_words": "nein, nein danke, lieber nicht, noch nicht",
    "person_words": "Mensch, Mitarbeiter, Berater, Kundendienst, jemand",
    "either": "{most} oder {last}",
    "separator": ", ",
    "which_choice": "Was möchten Sie bei „{name}“ wählen?",
    "what_value": "Was soll ich bei „{name}“ angeben?",
    "what_value_of": "Was soll ich bei „{name}“ angeben? Möglich ist {choices}.",
    "identify": (
        "Damit ich den richtigen Eintrag ({noun}) finde, nennen Sie mir bitte diese Angabe: {name}."
    ),
    "check_identifier": (
        "Ich habe den Eintrag ({noun}) noch nicht gefunden. Bitte prüfen Sie diese Angabe und "
        "senden Sie sie erneut: {name}."
    ),
    "pick_record": "Welchen Eintrag ({noun}) meinen Sie?",
    "name_record": (
        "Welchen Eintrag ({noun}) meinen Sie? Bitte nennen Sie mir diese Angabe: {name}."
    ),
    "describe_record": (
        "Welchen Eintrag ({noun}) meinen Sie? Bitte nennen Sie mir {name} oder beschreiben Sie "
        "ihn anhand von {details}."
    ),
    "confirm_record": "Meinen Sie {noun} {record}?",
    "confirm_action": "Soll ich Folgendes ausführen: {action}?",
    "confirm_call": "Soll ich Folgendes ausführen: {action} ({values})?",
    "offer_person": "Möchten Sie mit einem Menschen sprechen?",
    "handed_over": "Darum muss sich ein Mensch kümmern, deshalb gebe ich Ihr Anliegen weiter.",
    "assumptions": "Annahmen:",
    "not_asked": "Ohne Rückfrage entschieden: {question}",
    "default_value": "der Standardwert",
}

NAMES = {
    "account": "Konto",
    "address": "Adresse",
    "amount": "Betrag",
    "appointment": "Termin",
    "booking": "Buchung",
    "customer": "Kunde",
    "date": "Datum",
    "date of birth": "Geburtsdatum",
    "email": "E-Mail-Adresse",
    "invoice": "Rechnung",
    "item": "Artikel",
    "name": "Name",
    "order": "Bestellung",
    "order id": "Bestellnummer",
    "patient": "Patient",
    "phone": "Telefonnummer",
    "quantity": "Menge",
    "time": "Uhrzeit",
    "details": "Details",
}
