"""What the words in tools' names and arguments tend to mean. Nouns are singular."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SEARCHES = _words("find search lookup look locate list query identify match browse")
EXPLORES = SEARCHES | _words("grep glob ls run execute exec")
SHOWS_CONTENT = _words("read open view cat")
OPENS = SHOWS_CONTENT | _words("get fetch retrieve load show describe inspect")
CHECKS = _words("check verify validate can is has authorize authorise authenticate")
READS = (
    SEARCHES
    | OPENS
    | (CHECKS - {"authorize", "authorise"})
    | _words("count calculate compute estimate compare think grep glob ls tail preview track")
)
MAY_WRITE = _words("open load track match identify verify")
"""A read in `open_file` and `track_order`, and a write in `open_ticket` and `track_expense`."""
THINGS_TOO = _words("check list view count estimate preview query look tail cat can is has")
"""No verb in `deposit_check`."""
EDITS = _words("edit update modify patch replace append insert amend")
CREATES = _words("create add new register make insert")
WRITES = (
    EDITS
    | CREATES
    | _words(
        """write overwrite save set put delete remove drop clear purge wipe reset cancel close send
        pay buy sell reserve submit approve reject assign move rename copy upload export import
        publish deploy restart start stop kill run execute exec apply install mark enable disable
        grant revoke change exchange process place withdraw subscribe unsubscribe archive merge
        push invite notify reply sync checkout rebuild refresh lock unlock play generate"""
    )
)
SENDS = _words("email message post share")
NOUNS_TOO = SENDS | _words("order book refund return transfer schedule charge issue commit")
"""A write in `refund_order`, but not in `refund_status`."""
STANDINGS = _words("status detail info history")
REPORTS = STANDINGS | _words("report summary balance")
DESCRIBES_A_READ = READS - MAY_WRITE | _words("return provide display")
RUNS_CODE = _words("sql command cmd script statement")

HANDS_OVER = _words("transfer escalate handoff handover hand connect forward request talk speak")
HANDS_OVER_ALONE = _words("escalate handoff handover hand")
STAFF = _words("human person agent operator representative rep staff support supervisor manager")
IN_A_HANDOFF = _words("to a with off over live real call chat conversation customer team help")

ASKS = _words("ask clarify clarification")
ASKED = _words("user customer client caller patient guest member passenger requester human")
REPLIES = _words("input clarification confirmation answer")
IN_AN_ASK = _words(
    """request get prompt need a an the to for from with question clarifying followup follow up
    more missing info information detail multiple choice tool"""
)
"""With the three above: ask_customer and request_user_input, but not ask_knowledge_base."""

PREPOSITIONS = _words("by for from in with of to on at via")
FILLERS = _words("a an the all my up detail info information record profile data id matching")

IDS = _words("id uuid guid")
AROUND_AN_ID = _words("the a an unique of for s")
REFERENCES = _words("number no num ref reference code key")
NUMBERED = _words(
    """order account invoice ticket booking reservation tracking case policy confirmation claim
    customer member patient employee issue shipment contract flight"""
)
"""An `order_number` is an id, and a `phone_number` is not."""
ROLES = _words("new old from to source target destination parent primary current original other")
NOT_RECORDS = _words("request idempotency correlation session client_request tool_call call")

PEOPLE = _words(
    """customer user patient client member employee account contact person guest student passenger
    subscriber tenant candidate applicant buyer"""
)
PLAYED_BY_PEOPLE = _words(
    "assignee attendee author owner participant recipient requester reviewer invitee sender"
)
PAYMENTS = _words("payment_method payment")
PARTS = {
    ("order", "item"): "items",
    ("cart", "item"): "items",
    ("order", "line_item"): "line_items",
    ("product", "variant"): "variants",
}
"""The key under which one kind of record lists another, whose ids no user knows."""
IDENTIFIERS = ("email", "phone", "mobile", "username", "zip", "postcode", "postal", "dob", "birth")
"""Best first."""
PERSONAL = frozenset(IDENTIFIERS) | _words(
    "address street city birthday birthdate ssn passport iban card payment salary balance"
)
OF_PEOPLE = _words("email dob birth birthday birthdate")
NAMES = _words("name surname firstname lastname fullname")
SEARCH_TEXT = _words("query q search keyword term")
DESCRIBING = _words("name title item product subject label colour color origin destination")
TOTALS = ("match_count", "total_count", "total_results", "total_matches", "total", "count")
WRAPPERS = _words("result data match item record row hit entry value")
ONE_RESULT = r"\b(?:first|best|closest|top|likeliest|most likely) (?:match|result|hit)(?:ing)?\b"

ACCESS = _words(
    """access permission authorize authorise authorized authorised authorization authorisation
    authenticate identity owner ownership allowed"""
)
VERDICTS = _words("allowed authorized authorised permitted granted verified ok access valid")
LOCATORS = _words("path file filename filepath")

COMPOSED = _words(
    """query q search keyword term pattern regex glob text string str content body message summary
    description comment note reason subject prompt question answer thought expression sql command
    cmd script code diff patch html markdown json payload input instruction old new"""
)
"""The model writes these in its own words."""
TECHNICAL = _words(
    """limit page offset cursor timeout sort token verbose encoding line index depth top_k
    max_result per_page page_size api_key batch_size"""
)
DISCOVERED = LOCATORS | _words("dir directory folder url uri table column selector sha")
"""The model can find these, if it has a tool that searches or lists."""
DERIVED = _words("latitude longitude lat lon lng coordinate timestamp")
CODED = r"\b(?:iso|iata|icao|two-letter|three-letter|2-letter|3-letter)\b.*\bcodes?\b|\b\d+ for \w"
"""In a description: the user says Paris, and the model sends CDG."""
FORM = r"""(?i)\bformat(?:ted)?(?: of| as|:)? ['"]([a-z ]+(?:, [a-z ]+)+)['"]"""
"""In a description: a value of several parts, as in "in the format 'City, State'"."""
BODIES = _words("body content description text")
REGIONS = _words("state province country county")
DAYS = _words("date day datetime start end deadline due")
QUESTIONS = {"to": "To whom, or where to?", "from": "From whom, or where from?"}
ACTIONS = _words("action operation op command")
NO_PREFERENCE = _words("any dontcare auto default")
COSTLY = _words("amount price recipient receiver payee iban password")
