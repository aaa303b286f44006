"""Chinese, in simplified characters. Model-translated."""

CALLED = ("chinese", "中文", "zho", "chi", "简体中文")

SENTENCES = {
    "yes": "是",
    "no": "否",
    "yes_words": (
        "是的, 对, 對, 对的, 對的, 好, 好的, 好啊, 可以, 确认, 確認, 确定, 確定, 同意, "
        "没错, 沒錯, 没问题, 沒問題"
    ),
    "no_words": (
        "不, 不是, 不是的, 不要, 不要了, 不用, 不用了, 不对, 不對, 不行, 不可以, 先不要, 算了"
    ),
    "polite_words": "谢谢, 謝謝, 谢谢你, 麻烦了",
    "person_words": "人工, 真人, 客服, 工作人员",
    "either": "{most}或{last}",
    "separator": "、",
    "id_of": "{noun}编号",
    "with_options": "{question}（{options}）",
    "which_choice": "您想选择哪种{name}？",
    "what_value": "请问{name}是什么？",
    "what_value_of": "请问{name}是什么？可以是{choices}。",
    "identify": "为了找到正确的{noun}记录，请提供您的{name}。",
    "check_identifier": "还没有找到该{noun}。请核对{name}后再发送一次。",
    "pick_record": "您指的是哪个{noun}？",
    "name_record": "您指的是哪个{noun}？请提供{name}。",
    "describe_record": "您指的是哪个{noun}？请提供{name}，或说明它的{details}。",
    "confirm_record": "您指的是{noun} {record} 吗？",
    "confirm_action": "是否执行以下操作：{action}？",
    "confirm_call": "是否执行以下操作：{action}（{values}）？",
    "offer_person": "您需要转接人工服务吗？",
    "handed_over": "这需要人工处理，我现在为您转接。",
    "already_handed_over": "此对话已转交人工处理。",
    "withheld": "[此消息已被隐藏。]",
    "assumptions": "所作假设：",
    "not_asked": "未经询问而决定：{question}",
    "not_answered": "未获答复而决定：{question}",
    "default_value": "默认值",
    "own_words": "其他",
    "menu_help": "（用方向键或数字选择，然后按回车）",
    "your_answer": "您的回答：",
}

NAMES = {
    "account": "账户",
    "address": "地址",
    "amount": "金额",
    "appointment": "预约",
    "booking": "预订",
    "customer": "客户",
    "date": "日期",
    "date of birth": "出生日期",
    "email": "电子邮箱",
    "invoice": "发票",
    "item": "商品",
    "name": "名称",
    "order": "订单",
    "order id": "订单号",
    "patient": "患者",
    "phone": "电话号码",
    "quantity": "数量",
    "time": "时间",
    "details": "详细信息",
}
