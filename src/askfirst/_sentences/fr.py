"""French. Model-translated."""

CALLED = ("french", "français", "francais", "fra", "fre")

SENTENCES = {
    "yes": "oui",
    "no": "non",
    "yes_words": (
        "ouais, d'accord, bien sûr, allez-y, vas-y, exactement, tout à fait, c'est ça, c'est bien"
        " ça, parfait, volontiers, je confirme"
    ),
    "no_words": "pas encore, pas maintenant, surtout pas, pas du tout, bien sûr que non",
    "polite_words": "merci, merci beaucoup, s'il vous plaît, s'il te plaît, svp",
    "person_words": "personne, humain, conseiller, conseillère, opérateur, quelqu'un",
    "either": "{most} ou {last}",
    "separator": ", ",
    "id_of": "numéro de {noun}",
    "with_options": "{question} ({options})",
    "which_choice": "Que souhaitez-vous pour « {name} » ?",
    "what_value": "Que dois-je indiquer pour « {name} » ?",
    "what_value_of": "Que dois-je indiquer pour « {name} » ? Vous pouvez choisir {choices}.",
    "identify": "Pour trouver la bonne fiche ({noun}), pourriez-vous me donner votre {name} ?",
    "check_identifier": (
        "Je n'ai pas encore trouvé la fiche ({noun}). Pourriez-vous vérifier votre {name} et "
        "renvoyer cette information ?"
    ),
    "pick_record": "De quel élément ({noun}) s'agit-il ?",
    "name_record": "De quel élément ({noun}) s'agit-il ? Merci de m'indiquer : {name}.",
    "describe_record": (
        "De quel élément ({noun}) s'agit-il ? Merci de m'indiquer : {name}, ou bien {details}."
    ),
    "confirm_record": "S'agit-il bien de ceci : {noun} {record} ?",
    "confirm_action": "Dois-je effectuer ceci : {action} ?",
    "confirm_call": "Dois-je effectuer ceci : {action} ({values}) ?",
    "offer_person": "Souhaitez-vous parler à une personne ?",
    "handed_over": "Cette demande doit être traitée par une personne, je la transmets donc.",
    "already_handed_over": "Cette conversation a été transmise à une personne.",
    "withheld": "[Ce message a été retenu.]",
    "assumptions": "Hypothèses :",
    "not_asked": "Décidé sans vous consulter : {question}",
    "not_answered": "Décidé faute de réponse : {question}",
    "default_value": "la valeur par défaut",
    "own_words": "Autre chose",
    "menu_help": "(flèches ou un numéro, puis Entrée)",
    "your_answer": "Votre réponse :",
}

NAMES = {
    "account": "compte",
    "address": "adresse",
    "amount": "montant",
    "appointment": "rendez-vous",
    "booking": "réservation",
    "customer": "client",
    "date": "date",
    "date of birth": "date de naissance",
    "email": "adresse e-mail",
    "invoice": "facture",
    "item": "article",
    "name": "nom",
    "order": "commande",
    "order id": "numéro de commande",
    "patient": "patient",
    "phone": "numéro de téléphone",
    "quantity": "quantité",
    "time": "heure",
    "details": "détails",
}
