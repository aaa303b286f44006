"""Portuguese. Model-translated."""

CALLED = ("portuguese", "português", "portugues", "por")

SENTENCES = {
    "yes": "sim",
    "no": "não",
    "yes_words": (
        "claro, claro que sim, com certeza, pode, pode ser, certo, correto, exato, isso, isso "
        "mesmo, perfeito, está bem, tá bom, confirmo"
    ),
    "no_words": "claro que não, ainda não, agora não, melhor não, não quero, de jeito nenhum",
    "polite_words": "por favor, obrigado, obrigada, muito obrigado, muito obrigada",
    "person_words": "pessoa, humano, atendente, operador, alguém",
    "either": "{most} ou {last}",
    "separator": ", ",
    "id_of": "número de {noun}",
    "with_options": "{question} ({options})",
    "which_choice": "Qual opção prefere para “{name}”?",
    "what_value": "O que devo indicar em “{name}”?",
    "what_value_of": "O que devo indicar em “{name}”? Pode ser {choices}.",
    "identify": "Para encontrar o registro de {noun} correto, poderia informar este dado: {name}?",
    "check_identifier": (
        "Ainda não encontrei o registro de {noun}. Poderia conferir e enviar novamente este dado:"
        " {name}?"
    ),
    "pick_record": "A qual {noun} se refere?",
    "name_record": "A qual {noun} se refere? Por favor, informe este dado: {name}.",
    "describe_record": (
        "A qual {noun} se refere? Por favor, informe {name}, ou algum dado como {details}."
    ),
    "confirm_record": "Refere-se a {noun} {record}?",
    "confirm_action": "Posso prosseguir com isto: {action}?",
    "confirm_call": "Posso prosseguir com isto: {action} ({values})?",
    "offer_person": "Deseja falar com uma pessoa?",
    "handed_over": "Isto precisa ser tratado por uma pessoa, por isso vou encaminhar o seu caso.",
    "already_handed_over": "Esta conversa foi encaminhada para uma pessoa.",
    "withheld": "[Esta mensagem foi retida.]",
    "assumptions": "Suposições:",
    "not_asked": "Decidido sem perguntar: {question}",
    "not_answered": "Decidido sem resposta: {question}",
    "default_value": "o valor padrão",
    "own_words": "Outra coisa",
    "menu_help": "(setas ou um número, depois Enter)",
    "your_answer": "Sua resposta:",
}

NAMES = {
    "account": "conta",
    "address": "endereço",
    "amount": "valor",
    "appointment": "agendamento",
    "booking": "reserva",
    "customer": "cliente",
    "date": "data",
    "date of birth": "data de nascimento",
    "email": "e-mail",
    "invoice": "fatura",
    "item": "item",
    "name": "nome",
    "order": "pedido",
    "order id": "número do pedido",
    "patient": "paciente",
    "phone": "telefone",
    "quantity": "quantidade",
    "time": "horário",
    "details": "detalhes",
}
