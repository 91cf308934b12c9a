"""What a column's name hints at, in the languages that claim files commonly come in.

Values decide wherever they can. A name settles what they cannot, such as whether a late date is a closing.
"""

import re

from claimdash.vocabulary.hints import Hint, is_known, words
from claimdash.vocabulary.terms import CURRENCY_CODES

FILLER = Hint("of the to at on de del da do du der di la van")

# Claims, policies and their numbers
CLAIM = Hint("*claim* clm clms loss* *sinistr* *siniestr* *schade* szkod* hasar* *赔* *請求* *убыт*")
CASE = Hint("case file occurrence occ incident dossier expediente pratica akte matter *案件* *报案*")
POLICY = Hint(
    "*polic* pol poliz* polis* apolice *vertrag* *schein* contract* contrat* *保单*", Hint("police_rep*")
)
CUSTOMER = Hint(
    "household* customer* cust client* kunde* member* insured claimant* patient* account* famil* person "
    "policyholder"
)
RECORD = Hint("row record line certificate invoice cheque check voucher transaction txn trans payment pmt")
NUMBER = Hint(
    "id ident* no nr nro num number nbr numero *nummer ref reference referencia key uuid guid serial index "
    "idx *编号* *号 *номер*"
)
CODE = Hint("code cd cod codigo zip zipcode postcode postal plz cep")
POSTCODE = Hint("zip* postcode postal plz cep")
CLASS = Hint(
    "code cd diagnos* icd procedure model* make class* type tipo cat category band grade level rating group "
    "segment flag"
)
PLACE = Hint("zip* post* plz cep area region* branch* agen* broker* handler* adjuster*")
NOTES = Hint(
    "note notes narrative comment comments remark remarks memo diary *bemerkung* *notiz* commentaire* "
    "observacion* observac* comentario* opmerking* *备注*",
    unless=Hint("type code credit cover"),
)
PROSE = Hint("description desc descr details summary text")

# Outcomes
FRAUD = Hint("*fraud* siu *betrug* frode oszust* *欺诈* *мошен*")
DECISION = Hint(
    "target label outcome disposition decision result verdict approved denied rejected accepted *entscheid* "
    "ergebnis resultat* resultado esito decisao uitkomst besluit *结果*"
)
STATUS = Hint(
    "*status* sts stat statut etat estado estatus situacao situacion stato durum* *状态* *状態* *статус* "
    "*ሁኔታ* bearbeitungsstand",
    unless=Hint(
        "occupancy resid* marital civil civile famil* employ* policy occupation* smok* driver vehicle licen* "
        "payment pmt cheque "
        "litigat*"
    ),
)
OPEN_OR_CLOSED = Hint("open closed settled finali* claim is still flag ind indicator y n yn")
STATE = Hint("*status* state")  # Of anything, a cheque too.
PART = Hint("claimant* clmt clmnt cover coverage cvg feature suffix sub_claim section peril")
COUNT = Hint(
    "nb nbr num n count counts cnt freq* *anzahl* nombre aantal cantidad quantidade number_of no_of *次数*"
)
HISTORY = Hint(
    "past old* no_claim* prior previous* prev history historic* earlier anterior* anteced* *vorschad* free "
    "last_month last_year opening"
)
EXPOSURE = Hint(
    "expo expos* exposi* esposizione *jahreseinheit* policy_years car_years vehicle_years earned_years "
    "risk_years"
)
# What a book is usually split by, with the most telling first.
KINDS_OF_CLAIM = (
    Hint("cause* peril* *ursache* causa* oorzaak *原因*"),
    Hint("claim_type loss_type type_of_claim type_of_loss incident_type claimant_type *schadenart* injury"),
    Hint(
        "product* line lob policy_type class_of_business cover coverage sparte ramo branche garantie *险种*"
    ),
)

# Money
EARNED = Hint("earned gep nep *verdient* acquis* devengad* ganho* *已赚*", Hint("unearned"))
CURRENCY = Hint("currency ccy curr devise wahrung waehrung moneda moeda valuta *币种*")
CONVERTED = Hint(f"base reporting home converted settlement_ccy {CURRENCY_CODES.lower()}")
ESTIMATE = Hint("estim* est expected forecast* predicted *schatz* *schaetz* stima* previs* *估*")
# What is filled in only as a claim is handled, whatever else it is.
LATER = Hint(
    "approved allowed disburs* reimburs* award* agreed ex_gratia written_off write_off ceded invoice* cheque "
    "ocr rbns psap dcc uitgekeerd utbetal* wyplac* *выплач* labour labor parts paint latest_est* "
    "current_est* curr_est revised days_open claim_duration of_payments payment_count denial decline_reason "
    "hire_days days_lost lost_days days_off weeks_paid "
    "declinature closure closing_reason reject* repudiat* siu litigat* reopen* re_open*",
    unless=Hint("prior previous* past repairer garage body"),
)
# Money, or a status, that is no part of the claim's own ledger.
NOT_THE_CLAIM = Hint(
    "loan* financ* mortgage rent price down monthly policy_fee paid_up indemnity_period replacement rebuild* "
    "reinstat* population prior_claim* previous_claim* past_claim* premium*"
)
FIRST = Hint(
    "notif* intake day_one initial* init inicial* iniziale original orig first fnol opening *erstres* anfang*"
)
INCURRED = Hint(
    "incurred incur inc incd incrd ultimate *aufwand* incurrido incorrido *schadelast* charge_tot* "
    "charge_sinistre *已发生* *発生額*",
    unless=Hint("inc_vat inc_tax inc_fees inc_costs"),
)
PAID = Hint(
    "*paid* pd ptd payment* pmt pmts pymt payout* pay paye* paiement* regle* *zahlung* *gezahlt* *bezahlt* "
    "pagad* pago pagos pagat* pagament* liquidato *betaald* *betaling* wyplat* odenen *已付* *赔付* *支払* "
    "*выплат* disbursed",
    unless=Hint("unpaid *備金*"),
)
OWN_SHARE = Hint("member_paid patient_paid member_resp* patient_resp* copay* co_pay* coinsur* other_ins* cob")
PAYMENT = Hint("payment pmt pymt paiement zahlung* pagamento betaling* cheque check transaction txn trans")
RESERVE = Hint(
    "*reserv* rsv rsva rva resv res riserv* rezerw* outstanding outst os osl oslr unpaid provision* "
    "*ruckstell* *rueckstell* pend pendiente pendente muallak openstaand *未决* *備金* *未払* *резерв*"
)
RECOVERY = Hint("recover* recov recours recobro* recuper* salvage subro* *regress* ressarc*")
HEAD = Hint(
    "indemn* ind loss expense* exp expenses fee fees costs legal medical med alae lae bi injury property "
    "damage other defen* tp ad frais gastos despesa*"
)
EXPENSE = Hint("expense* fee fees alae lae frais gastos despesa*")
TOTAL = Hint("total* tot ttl gesamt* totaal overall")
TO_DATE = Hint("to_date td ptd itd ltd cum cumul* acum* kumul* running so_far")
MOVEMENT = Hint("change chg movement mvt mvmt adjust* diff* delta variation variacion *anderung* profit")
IN_PERIOD = Hint("period peri* this month mtd qtd ytd last")
NET = Hint("net nett* neto liquido")
AMOUNT = Hint(
    "*amount* amt *cost* severity indemn* loss losses gross net total tot sum balance settlement charge "
    "charges montant* mnt cout* *betrag* *kosten* *hohe* *hoehe* importe* importo imp monto* vlr vl custo* "
    "*bedrag* kwota tutar* usd eur gbp *金额* *сумм*"
)
VALUE = Hint("value valeur valor* valore *wert price prix precio")
PREMIUM = Hint("premium* prem gwp prime prima premio *premie *pramie* *praemie* *保费*")
SUM_INSURED = Hint(
    "sum_insured sums_insured sum_assured si tsi tiv insured_value insured_amount *versicherungssumme* "
    "capital limit asegurad* segurad* assicurat* verzekerd*"
)
DEDUCTIBLE = Hint("deduct* excess franchise franquicia franquia franchigia *selbstbe* eigen_risico")
EARNINGS = Hint("wage* sales commis* income salary")
ASKED = Hint("claimed requested billed demand* reclam* *gefordert*")
CLAIM_AMOUNT = Hint("claim_amount claim_amt")
COST = Hint("*cost* severity indemn* settle* clos* cout* *kosten* custo*")
ULTIMATE = Hint("ultimate")
NOT_MONEY = Hint(
    "age year* yr month* mth day* week* hour* time delay lag duration ratio rate pct percent* share score "
    "count nb number code id type flag km mileage zip postcode",
    unless=Hint("this_month this_year last_month last_year in_month in_year year_to_date monthly weekly"),
)
AGE = Hint(
    "age alter edad idade eta leeftijd wiek *年龄* *возраст*",
    unless=Hint(
        "veh* car auto fahrzeug* building property policy claim cat band group days months roof dev*"
    ),
)

# Dates
DATE = Hint(
    "date dt dte dob dol doa datum fecha fec data born *datum *日期* *日 дата",
    unless=Hint("to_date days since"),
)
CLOSING = Hint(
    "clos* clsd cls settle* finali* final fin resol* decision decided denial approval complet* clotur* "
    "reglement* *abschluss* *geschlossen* *erledig* *regulier* cierre cerrad* liquida* encerr* fechament* "
    "chiusura *afgesloten* *sluit* zamkni* kapan* *结案* *закрыт*",
    unless=Hint("*polic* cover* contra* *vertrag* poliz* effet garantie vigencia fin_year financial"),
)
ACTIVITY = Hint("last latest updat* modified reopen* re_open* ultimo ultima dernier* letzte*")
TRANSACTION = Hint("transaction* trans txn tran posting posted booking booked *buchung* moviment* movimiento")
AS_AT = Hint(
    "as_at as_of asof snapshot valuation valued val eval evaluation extract* run month_end period_end "
    "quarter_end year_end cutoff cut_off stichtag stand arrete corte data_base peildatum"
)
REPORTED = Hint(
    "report* rept rpt rptd receiv* notif* advi* fnol lodg* filed submit* present* regist* opened open "
    "declar* *meld* *eingang* aviso denunci* apertura abertura ouverture zglosz* ihbar* *报案*",
    unless=Hint("veh* car first_reg*"),
)
LOSS = Hint("loss*")
OCCURRED = Hint(
    "loss dol doa doi acc accident* incident* occur* event injury claim* surven* sinistr* siniestr* ocurr* "
    "ocorr* *schade* *unfall* *出险* *事故*"
)
POLICY_TERM = Hint(
    "*polic* incept* effect* eff effet start expir* renew* cover* bind* contra* *vertrag* *beginn* *ablauf* "
    "echeance vigencia vencim* scadenza poliz* due"
)
PLANNED = Hint("next diary review target expected planned scheduled deadline until end hearing")
PERIOD = Hint("calendar accounting financial fiscal uw underwriting exercice")
SEQUENCE = Hint("year period quarter qtr month version seq sequence dev devt development")
BIRTH = Hint("birth* dob born naissance *geburt* nacim* nascim* nascita *geboorte* *出生*")
MADE = Hint(
    "model* manufact* built build construct* *baujahr* bouwjaar fabric* veh* car auto licen* purchas* hire*"
)
DURATION = Hint("days months weeks duration delay lag time delai duree *dauer* tage dias giorni")
TIME_UNIT = Hint("date year month mth quarter week annee mois *jahr* *monat* ano mes")

# People
THING = Hint(
    "compan* insurer carrier branch product plan city town state country county region district make model "
    "brand garage hospital bank business file class type cover* peril cause item* drug procedure diagnos* "
    "status scheme program* vehicle occupation job descr* site location office department agency ville "
    "ciudad stadt ort marque marca produit produ* sheet event storm categor*"
)
NAME = Hint(
    "*name nom prenom nombre* apellido* nome cognome sobrenome *naam nazwisko *姓名* фио имя *ስም*", THING
)
PERSON = Hint(
    "insured claimant* policyholder holder customer client* driver patient owner beneficiary contact "
    "handler adjuster employee payee assure asegurado segurado assicurato *versicherungsnehmer* kunde first "
    "last surname forename given family full vorname nachname prenom apellido* cognome"
)
TRAITS = {
    "sex": Hint(
        "*sex* sesso *gender* genero *geschlecht* geslacht male female *性别* *性別*", Hint("*ssex *lesex")
    ),
    "marital status": Hint(
        "marital* married civil_status etat_civil estado_civil stato_civile familienstand"
    ),
    "religion": Hint("religio* faith *konfession*"),
    "ethnicity": Hint(
        "ethni* etni* hispanic latino indigenous race raza raca caste tribe",
        Hint("track day event car"),
    ),
    "nationality": Hint(
        "nationalit* nacionalidad* nazionalita citizen* *staatsangeh* country_of_birth birth_country "
        "national_origin"
    ),
}
PHONE = Hint("*phone* tel telef* mobile cell fax handy movil celular *电话* *手机* *телефон*")
ADDRESS = Hint(
    "address* addr street adresse *anschrift* *strasse* direccion endereco indirizzo adres *地址* *адрес*"
)
OFFICIAL_NUMBER = Hint(
    "ssn social_security passport* national_id national_insurance ni_number ni_no nino iban bank_account "
    "dni cpf bsn pesel"
)
# Words that would otherwise come apart into others, as "valid" into "val" and "id".
WHOLE = Hint("valid invalid resid notes nodes police predate")

MONEY = (AMOUNT, VALUE, PAID, RESERVE, INCURRED, RECOVERY, EXPENSE, ESTIMATE, ASKED, CLAIM_AMOUNT)
COVER = (PREMIUM, SUM_INSURED, DEDUCTIBLE, EARNINGS)


def is_numbered(name: str) -> bool:
    """True of "Claim No" and "IDpol", but not of "Number of claims" or "No claims bonus"."""
    found = words(name).split()
    if not found or "count" in found or (found[-1] == "index" and len(found) > 1):
        return False
    leads = found[0] in NUMBER and is_party(name)
    return found[-1] in NUMBER or "id" in found or leads


def is_party(name: str) -> bool:
    """Names a claim, a policy or a person, and nothing about it."""
    parties = (CLAIM, CASE, POLICY, CUSTOMER, RECORD)
    rest = [word for word in words(name).split() if not (word in NUMBER or word in CODE or word in FILLER)]
    plain = all(is_known(word, 2) and any(word in hint for hint in parties) for word in rest)
    counts = name in COUNT and words(name).endswith("s")
    # "Loss" and "Payment" alone are amounts.
    is_money = any(name in hint for hint in MONEY) and name not in NUMBER
    return bool(rest) and plain and not (is_money or counts or name in DATE)


def is_money(name: str) -> bool:
    said = any(name in hint for hint in MONEY + COVER) or bool(re.search("[$£€]", name))
    return said and not (name in NOT_MONEY or name in DATE or is_numbered(name))


def is_dated(name: str) -> bool:
    """True of "Date closed" and "Reported", but not of "Reported zip code" or "Days to close"."""
    event = any(hint.covers(name, FILLER, CLAIM) for hint in (CLOSING, REPORTED))
    return (name in DATE or (event and not is_money(name))) and not is_numbered(name)


def sense(name: str) -> frozenset[Hint] | None:
    """Equal for "Claim No" and "Claim Number", or "Reserve" and "Outstanding". None if a word says more."""
    hints = (LOSS, CLAIM, POLICY, NUMBER, DATE, REPORTED, CLOSING, STATUS, PAID, RESERVE, INCURRED)
    spelled = re.sub(r"\b(to date|amount|amt)\b", "", words(name)).split()
    found = {
        next((hint for hint in hints if word in hint), None)
        for word in spelled
        if word not in FILLER and word not in TOTAL
    }
    return frozenset(filter(None, found)) if found and None not in found else None


def unit(name: str) -> float:
    """As in "Premium (£000)" or "GWP $m"."""
    if re.search(
        r"(?i)(?<![\d,.])'?000(?:'?s)?\b|thousand|\btsd\b|\bteur\b|(?:[$£€(]|\bin )\s?k\b|\bk[$£€]", name
    ):
        return 1e3
    return 1e6 if re.search(r"(?i)million|\bmio\b|[$£€]\s?(?:m|mn)\b|\((?:m|mn)\)", name) else 1.0
