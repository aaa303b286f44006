"""Japanese. Model-translated."""

CALLED = ("japanese", "日本語", "jpn")

SENTENCES = {
    "yes": "はい",
    "no": "いいえ",
    "yes_words": (
        "ええ, うん, お願いします, おねがいします, よろしくお願いします, "
        "それでお願いします, そうです, その通りです"
    ),
    "no_words": (
        "いえ, いや, ううん, 違います, ちがいます, やめて, やめてください, やめます, だめです"
    ),
    "polite_words": "ありがとう, ありがとうございます",
    "person_words": "担当者, オペレーター, 人間, 有人, スタッフ, 係の人",
    "either": "{most}または{last}",
    "separator": "、",
    "id_of": "{noun}番号",
    "with_options": "{question}（{options}）",
    "which_choice": "{name}はどれになさいますか？",
    "what_value": "{name}を教えていただけますか？",
    "what_value_of": "{name}を教えていただけますか？{choices}からお選びいただけます。",
    "identify": "{noun}の情報を確認するため、{name}を教えていただけますか？",
    "check_identifier": "{noun}の情報がまだ見つかりません。{name}を確認して再度お送りください。",
    "pick_record": "どの{noun}でしょうか？",
    "name_record": "どの{noun}でしょうか？{name}を教えてください。",
    "describe_record": "どの{noun}でしょうか？{name}、もしくは{details}を教えてください。",
    "confirm_record": "{noun}「{record}」でよろしいですか？",
    "confirm_action": "「{action}」を実行してよろしいですか？",
    "confirm_call": "「{action}」（{values}）を実行してよろしいですか？",
    "offer_person": "担当者におつなぎしましょうか？",
    "handed_over": "担当者による対応が必要なため、引き継ぎいたします。",
    "already_handed_over": "この会話は担当者に引き継がれました。",
    "withheld": "[このメッセージは表示できません。]",
    "assumptions": "前提とした内容：",
    "not_asked": "確認せずに決めた点：{question}",
    "not_answered": "回答がないまま決めた点：{question}",
    "default_value": "既定値",
    "own_words": "その他",
    "menu_help": "（矢印キーまたは番号で選び、Enterを押してください）",
    "your_answer": "ご回答：",
}

NAMES = {
    "account": "アカウント",
    "address": "住所",
    "amount": "金額",
    "appointment": "予約",
    "booking": "ご予約",
    "customer": "お客様",
    "date": "日付",
    "date of birth": "生年月日",
    "email": "メールアドレス",
    "invoice": "請求書",
    "item": "商品",
    "name": "名前",
    "order": "注文",
    "order id": "注文番号",
    "patient": "患者様",
    "phone": "電話番号",
    "quantity": "数量",
    "time": "時刻",
    "details": "詳細",
}
