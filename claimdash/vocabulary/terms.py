"""Words that cells hold. The plain strings are regular expressions for Arrow."""

from claimdash.vocabulary.hints import Hint

# Nothing
ERRORS = r"#(?:n/a|div/0!|value!|ref!|name\?|num!|null!|spill!|calc!|error|#+)"
# In a column of any kind.
BLANK_MARKS = rf"(?i)^(?:[-–—?.]+|n/a|null|nan|nat|<na>|\\n|\(blank\)|\(null\)|{ERRORS})$"
# Among numbers, dates and identifiers, but real values among categories.
BLANK_WORDS = r"(?i)^(?:na|n\.a\.?|none|nil|missing|unknown|unk|not (?:known|available|applicable))$"
# Expected among numbers and dates, yet worth listing.
STAND_INS = rf"(?i)^(?:t\.?b\.?[acd]\.?|pending|[-+]?inf(?:inity)?|{ERRORS})$"
NOTHING = f"^$|{BLANK_MARKS}|{BLANK_WORDS}|{STAND_INS}"
# What a spreadsheet or a mainframe shows for a date of zero.
NO_DATE = r"^(?:0+|00?:00(?::00)?|0?[01]/00?/(?:19)?00|00?/0?1/(?:19)?00|0000-00-00(?: 00:00:00)?)$"
DITTO = r'(?i)^(?:"|〃|″|ditto)$'

# Statuses. "Closed, pending recovery" is closed, and "Not closed" is open.
OPEN = Hint(
    "new submitted lodged registered pended on_hold waiting under_assessment tbd tbc to_be_decided "
    "open opened opn reopen* re_open* reop pending pendng notif* outstanding undecided in_review "
    "under_review ongoing on_going in_assessment being_assessed not_decided to_be_determined "
    "appeal* in_bearbeitung "
    "in_progress active in_litigation litigat* investigat* awaiting unsettled not_closed not_settled "
    "ouvert* rouvert* reouvert* en_cours offen wiedereroff* abiert* reabiert* pendiente abert* reabert* "
    "pendente apert* riapert* lopend heropend *未决* *未完* *未了* *対応中* *открыт*",
    unless=Hint("york zealand jersey mexico business for_old"),
)
CLOSED = Hint(
    "clos* clsd reclosed settled final* paid denied deny declined rejected repudiated withdrawn cancel* "
    "ferme* clotur* *geschlossen erledigt "
    "reguliert abgelehnt cerrad* encerrad* fechad* liquidad* chius* *gesloten *完了* "
    "*结案* *закрыт*",
    unless=Hint("not partly part partially reopen* re_open* *未*"),
)
REFUSED = Hint(
    "den* declin* reject* repudiat* refus* fraud* suspect* suspicious not_covered rechaz* objetad* negad* "
    "abgelehnt respint* afgewezen *拒*",
    unless=Hint("dent* denmark denver density"),
)
MET = Hint("approv* settle accept* admit* agreed covered genuine valid no none")
VOID = Hint("void* stopped stop_pay* revers* cancelled canceled storn* annul* anulad*")
RECEIPT = Hint("rec rcv sal sub")  # As a ledger abbreviates money that came back.
YES = frozenset({"y", "yes", "true", "1", "x", "j", "ja", "oui", "si", "sí", "sim"})
OPEN_LETTERS = frozenset({"O", "R", "RO", "OP"})
CLOSED_LETTERS = frozenset({"C", "CL", "F", "RC", "S"})
CAUSES = Hint(
    "fire flood* storm theft burglary hail water wind* lightning explosion subsidence collision accident* "
    "glass injur* damage liability loss frost earthquake escape_of_water vandalism impact death other unknown"
)


def is_of_the_trade(text: str) -> bool:
    """Whether it says only what any claims file might, and so nothing of a person."""
    return any(hint.covers(text, CAUSES, OPEN, CLOSED) for hint in (CAUSES, OPEN, CLOSED, REFUSED, MET))


# What surrounds the claims
_TOTAL = (
    r"(?:(?:grand|sub|sous|overall|page|running)[- ]?)?"
    r"(?:total(?:s|es|e|i|t)?|totaux|totaal|sum|suma|soma|(?:zwischen|gesamt|end)?summe|(?:ins)?gesamt|somme|"
    r"(?:gesamt)?ergebnis|trailer|trl|razem|toplam|итого|всего)|合计|总计|小计|合計|ጠቅላላ|ድምር"
)
_CARRIED = r"(?:balance )?(?:(?:carried|brought) f(?:or)?w(?:ar)?d|[bc]/f(?:wd)?)|übertrag|à reporter"
STATISTIC = (
    r"(?i)^(?:average|avg|mean|median|count|min(?:imum)?|max(?:imum)?|moyenne|mittelwert)(?:$|:| of| per)"
)
TOTAL = rf"(?i)^[*= -]*(?:{_TOTAL}|{_CARRIED})(?:$|[ :(*=.-])|[ -](?:{_TOTAL})[ :*]*(?:\(.*\))?$|{STATISTIC}"
BARE_TOTAL = rf"(?i)^(?:{_TOTAL})$"
NEVER_A_CATEGORY = rf"(?i)grand.?total|sub.?total|totals|:$|{_CARRIED}"
CARRIED = rf"(?i){_CARRIED}"
REMARK = (
    r"(?i)[:*©]$|^[*©#(]|^\S[^:]{0,30}: |^(?:page|seite|página|printed|run (?:date|by|on)|generated|source|"
    r"end of|report (?:date|run|generated)|number of|no\.? of)\b|\b(?:rows?|records?)\b"
)
RULED = r"^[-=_*+:`~ ]*$"
UNITS = r"%|days?|months?|years?|yrs|km|'?000s?|[dmy]{2,4}[-/.][-/.dmy]+|-"

# Currencies
CURRENCY_CODES = (
    "AED ARS AUD BDT BGN BHD BRL BWP CAD CHF CLP CNY COP CZK DKK DZD EGP ETB EUR GBP GHS HKD HUF IDR ILS INR "
    "ISK JOD JPY KES KRW KWD LKR MAD MUR MXN MYR NAD NGN NOK NZD OMR PEN PHP PKR PLN QAR RMB RON RSD RUB RWF "
    "SAR SEK SGD THB TND TRY TWD TZS UAH UGX USD VND XAF XOF ZAR ZMW"
)
CURRENCY_WORDS = (
    "FCFA CFA Birr Ksh Rs Rp Tk TL zł Kč lei din euros euro dollars dollar pounds rand reais pesos "
    "руб р грн лв тг сом ብር 元 円 원 บาท"
)
CURRENCY_OF_SIGN = {
    "€": "EUR", "£": "GBP", "₹": "INR", "₽": "RUB", "US$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD",
    "CA$": "CAD", "HK$": "HKD", "NZ$": "NZD", "S$": "SGD", "R$": "BRL", "EURO": "EUR", "EUROS": "EUR",
    "BIRR": "ETB", "BR": "ETB", "РУБ": "RUB", "Р": "RUB", "ZŁ": "PLN", "KČ": "CZK", "KSH": "KES",
}  # fmt: skip

# The calendar
MONTH_NAMES = (
    "january januar jänner janvier enero janeiro gennaio januari",
    "february februar février febrero fevereiro febbraio februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august août agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dezembro dicembre",
)
MONTHS = {
    name[:length]: number
    for number, names in enumerate(MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
}
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
CALENDARS = (tuple(names[:3] for names in MONTH_NAMES), WEEKDAYS)
DATE_FILLER = rf"^(?:{'|'.join(WEEKDAYS)})[a-z]*|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de)\b"
# What leads up to a title's date, from the surest sign of the date that the figures stand at.
AS_AT_LEADS = (
    r"as (?:at|of|on)|valu|evaluat|position|stand|stichtag|arr[êe]t|situation|corte|data.base|ending|ended",
    r"\b(?:to|au|al|bis|per|até|hasta)\b",
    r"run|print|generat|extract|date|datum|fecha",
)

# People
# For each protected trait: values that show it, most of which a column must hold.
TRAITS = {
    "sex": Hint(
        "male female man woman men women masculin* feminin* femenin* homme femme hombre mujer mannlich "
        "weiblich maschio femmina vrouw mr mrs ms miss *男* *女*"
    ),
    "marital status": Hint(
        "married unmarried single divorced widow* separated husband wife spouse marie* celibataire casad* "
        "solter* solteir* ledig verheiratet geschieden"
    ),
    "religion": Hint("christian* muslim islam* hindu* jewish buddhis* sikh* catholic* protestant* orthodox"),
    "ethnicity": Hint("caucasian hispanic latino african_american asian indigenous white black"),
}
TRAIT_LOOKALIKES = Hint("single white black asian")  # A trip, a car's colour and a market are these too.
STREET = (
    r"(?i)^\d+\w?,? .*\b(street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|court|ct|blvd|rue|boulevard)\b"
    r"|(stra(ss|ß)e|str\.|weg|straat|laan) \d|^(calle|rua|via|avenida) .*\d"
)
TITLES_AND_GIVEN_NAMES = frozenset(
    """mr mrs ms miss dr herr frau mme sra ato abebe adam ahmed aisha alan alemu alex ali alice almaz amanda
    amit amy ana andrea andreas andrew angela ann anna anne anthony antonio barbara ben betty bob brian
    carlos carmen carol catherine charles chen chris christian christine christopher claire claudia daniel
    david dawit deborah donald elena elizabeth emily emma eric eva fatima francesco francisco francois
    frank gary george giovanni giuseppe hana hannah hans hassan helen henry ibrahim isabel ivan jack jacob
    james jane jason javier jean jennifer jessica joao john jorge jose joseph joshua juan julia julie
    jurgen karen katarzyna kebede kevin klaus kumar laura li linda lisa liu lucas lucia luis lukas manuel
    marco margaret maria marie mario mark marta martin mary matthew mehmet melissa michael michel michelle
    miguel mohamed mohammed monika muhammad mustafa nancy nathalie nguyen nicolas nicole olga oliver olivia
    omar pablo patricia patrick paul pedro peter petra philippe pierre piotr priya rachel rahul raj rebecca
    richard robert rosa ruth ryan sabine samuel sandra sara sarah scott sofia sophie stefan stephanie
    stephen steven susan tesfaye thomas tigist tom ursula wang wei william wolfgang yusuf zhang""".split()  # noqa: SIM905
)


# In other scripts: common Chinese, Japanese and Korean surnames, Slavic endings, and other common names.
OTHER_NAMES = (
    r"^(?:[王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅郑鄭梁谢謝宋唐许許韩韓冯邓曹彭曾肖董袁潘蔡蒋]\w{1,2}"
    r"|(?:佐藤|鈴木|高橋|田中|伊藤|渡辺|山本|中村|小林|加藤) ?\w{1,3}|[김이박최정강조윤장임] ?\w\w)$"
    r"|^[А-ЯЁІ]\w+ [А-ЯЁІ]\w+(?:[оеё]ва?|ина?|ский|ская|енко|вич|вна)\b|^[А-ЯЁІ]\w+(?:[оеё]ва?|"
    r"ина?|енко) [А-ЯЁІ]"
    r"|محمد|أحمد|احمد|عبد|فاطمة|حسن|حسين|خالد|\bعلي\b|कुमार|सिंह|शर्मा|देवी|वर्मा|गुप्ता|पटेल|አበበ|ከበደ|አለሙ|ተስፋ|ገብረ|ወልደ"
)
