"""German. Model-translated."""

CALLED = ("german", "deutsch", "deu", "ger")

SENTENCES = {
    "yes": "ja",
    "no": "nein",
    "yes_words": (
        "jawohl, gern, gerne, genau, richtig, stimmt, korrekt, klar, natürlich, einverstanden, in"
        " Ordnung, passt, mach das, machen Sie das"
    ),
    "no_words": (
        "nee, nö, lieber nicht, noch nicht, doch nicht, bitte nicht, jetzt nicht, auf keinen Fall"
    ),
    "polite_words": "bitte, danke, danke schön, vielen Dank",
    "person_words": "Mensch, Mitarbeiter, Berater, Kundendienst, jemand",
    "either": "{most} oder {last}",
    "separator": ", ",
    "id_of": "{noun}-ID",
    "with_options": "{question} ({options})",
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
    "already_handed_over": "Dieses Gespräch wurde an einen Menschen übergeben.",
    "withheld": "[Diese Nachricht wurde zurückgehalten.]",
    "assumptions": "Annahmen:",
    "not_asked": "Ohne Rückfrage entschieden: {question}",
    "not_answered": "Ohne Antwort entschieden: {question}",
    "default_value": "der Standardwert",
    "own_words": "Etwas anderes",
    "menu_help": "(Pfeiltasten oder eine Zahl, dann Eingabetaste)",
    "your_answer": "Ihre Antwort:",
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
