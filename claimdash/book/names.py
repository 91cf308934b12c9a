"""What a column's name hints at, in the languages that claim files commonly come in.

Values decide wherever they can; a name settles what values cannot, such as whether a late date is a
closing date. In the lists, `word` matches a whole word, `word*` its start, and `*word*` any part of it.
"""

import functools
import re
import unicodedata

from claimdash.reading import names as spelling


@functools.lru_cache(maxsize=8192)
def words(name: str) -> str:
    """The name in lower case without accents, with a space between its words: FinDate is "fin date"."""
    bare = "".join(
        letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter)
    )
    return " ".join(spelling.words(bare)).casefold()


class Hint:
    """A meaning, and the words that suggest it. `name in hint` asks whether a name has one of them."""

    def __init__(self, vocabulary: str, unless: "Hint | None" = None) -> None:
        patterns = [
            ("" if entry.startswith("*") else r"\b")
            + words(entry).replace(" ", " ?")
            + ("" if entry.endswith("*") else r"\b")
            for entry in vocabulary.split()
        ]
        self._pattern = re.compile("|".join(patterns))
        self._unless = unless

    def __contains__(self, name: str) -> bool:
        return bool(self._pattern.search(words(name))) and not (self._unless and name in self._unless)


# Outcomes
FRAUD = Hint("*fraud* *betrug* frode oszust* *欺诈* *мошен*")
DECISION = Hint(
    "target label outcome disposition decision result verdict approved denied rejected accepted *entscheid* "
    "ergebnis resultat* resultado esito decisao uitkomst besluit *结果*"
)
STATUS = Hint(
    "*status* statut etat estado situacao situacion stato durum* *状态* *статус* *ሁኔታ*",
    unless=Hint("marital mstatus civil civile famil* employ* policy occupation* smok* driver vehicle licen*"),
)
OPEN = Hint(
    "open opened reopen* pending notif* outstanding undecided in_review under_review in_progress "
    "in_litigation "
    "investigat* ouvert* en_cours offen abiert* pendiente abert* pendente apert* *未决* *открыт*"
)
CLOSED = Hint(
    "clos* settled finali* ferme* geschlossen erledigt cerrad* encerrad* chius* gesloten *结案* *закрыт*"
)
CLAIM = Hint("*claim* clm* loss* *sinistr* *siniestr* *schade* szkod* hasar* *赔* *убыт*")
COUNT = Hint("nb nbr num* n count* cnt freq* *anzahl* nombre aantal cantidad quantidade *次数*")
HISTORY = Hint(
    "past old* no_claim* prior previous* prev history historic* earlier anterior* anteced* *vorschad* free"
)
CODE = Hint(
    "code cd diagnos* icd procedure model* submodel make class* type cat category band grade level "
    "rating group segment flag"
)
EXPOSURE = Hint(
    "expo expos* exposi* esposizione *jahreseinheit* policy_years car_years earned_years risk_years"
)

# Identifiers
IDENTIFIER = Hint(
    "id ident* no nr num number numero *nummer* ref reference key *编号* *номер*",
    Hint("number_of no_of"),
)
HOLDER = Hint(
    "*polic* pol poliz* polis* apolice *vertrag* *schein* contra* household* hh customer* client* "
    "kunde* member* insured "
    "claimant* patient* account* famil*"
)
PLACE = Hint("zip* post* plz cep area region* branch* agen* broker* handler* adjuster* rep")

# Money
ESTIMATE = Hint("estim* est expected forecast* predicted initial *schatz* *schaetz* stima* previs* *估*")
INCURRED = Hint("incurred ultimate *aufwand* charge incurrido *schadelast*")
PAID = Hint(
    "*paid* payment* payout* pay paye* paiement* regle* *zahlung* *gezahlt* *bezahlt* pagad* pago* pagat* "
    "pagament* *betaald* wyplat* odenen *已付* *赔付* *выплат*"
)
RESERVE = Hint(
    "*reserv* riserv* rezerw* outstanding os provision* *ruckstell* *rueckstell* pendiente muallak "
    "*未决* *резерв*"
)
RECOVERY = Hint("recover* recours recobro* recuper* salvage subrog* *regress* expense* fees")
MOVEMENT = Hint("change movement adjust* diff* delta variation variacion *anderung* profit result balance")
NET = Hint("net nett* neto liquido")
AMOUNT = Hint(
    "*amount* amt *cost* *cst* agg severity indemn* loss losses gross net total montant* cout* "
    "*betrag* *kosten* "
    "*hohe* *hoehe* importe* monto* custo* *bedrag* kwota tutar* charges *金额* *сумм*"
)
COVER = Hint(
    "premium* prime prima premio *pramie* *praemie* value valeur valor* valore *wert price "
    "sum_insured *summe "
    "capital wage* sales commis* limit deduct* excess franchise franquicia *selbstbe* income salary *保费*"
)
ASKED = Hint("claimed requested billed demand* reclam* *gefordert* claim_amount")
NOT_MONEY = Hint(
    "age year* yr month* mth day* week* hour* time delay lag duration ratio rate pct percent* share "
    "score count "
    "nb number code id type flag km mileage density"
)
AGE = Hint(
    "age alter edad idade eta leeftijd wiek *年龄* *возраст*",
    unless=Hint("veh* car auto fahrzeug* building property policy claim* cat band group days months roof"),
)

# Dates
CLOSING = Hint(
    "clos* settle* finali* final fin resol* decision decided denial approval complet* clotur* reglement* "
    "*abschluss* *geschlossen* *erledig* *regulier* cierre cerrad* liquida* encerr* fechament* chiusura "
    "*afgesloten* *sluit* zamkni* kapan* *结案* *закрыт*",
    unless=Hint("*polic* cover* contra* *vertrag* poliz* effet garantie vigencia fin_year financial"),
)
ACTIVITY = Hint("last_trans* last_activ* last_updat* last_mod* last_mov* updated modified reopen* re_open*")
REPORTED = Hint(
    "report* receiv* notif* fnol lodg* filed submit* regist* opened open declar* *meld* *eingang* "
    "aviso denunci* "
    "apertura abertura ouverture zglosz* ihbar* *报案*",
    unless=Hint("veh* car first_reg*"),
)
OCCURRED = Hint(
    "loss acc accident* incident* occur* event injury claim* surven* sinistr* siniestr* ocurr* "
    "ocorr* *schade* "
    "*unfall* *出险*"
)
POLICY_TERM = Hint(
    "*polic* incept* effect* effet start expir* renew* cover* bind* contra* *vertrag* *beginn* "
    "*ablauf* echeance "
    "vigencia vencim* scadenza poliz* due"
)
PLANNED = Hint("next diary review target expected planned scheduled deadline until end hearing")
PERIOD = Hint("calendar accounting financial fiscal uw underwriting exercice")
ORIGIN = Hint(
    "birth* dob born naissance *geburt* nacim* nascim* nascita *geboorte* model* manufact* built "
    "build construct* "
    "*baujahr* bouwjaar fabric* veh* car auto licen* purchas* hire* *出生*"
)
DURATION = Hint("days months weeks duration delay lag time delai duree *dauer* tage dias giorni")
TIME_UNIT = Hint("date year month mth quarter week annee mois *jahr* *monat* ano mes")

# People
NOT_A_PERSON = Hint(
    "airport airline compan* insurer carrier branch product plan city town state country county "
    "region district "
    "make model brand garage hospital bank business file class type cover* peril cause item* drug procedure "
    "diagnos* status scheme program* vehicle occupation job descr* site location office department agency "
    "ville ciudad stadt ort marque marca produit produ* sheet event storm categor*"
)
NAME = Hint(
    "*name nom prenom nombre* apellido* nome cognome sobrenome *naam nazwisko *姓名* фио имя *ስም*",
    NOT_A_PERSON,
)
PERSON = Hint(
    "insured claimant* policyholder holder customer client* driver patient owner beneficiary contact handler "
    "adjuster assure asegurado segurado assicurato *versicherungsnehmer* kunde first last sur* given "
    "family full "
    "vorname nachname prenom apellido* cognome"
)
PHONE = Hint("*phone* tel telef* mobile cell fax handy movil celular *电话* *手机* *телефон*")
ADDRESS = Hint(
    "address* addr street adresse *anschrift* *strasse* direccion endereco indirizzo adres *地址* *адрес*"
)
OFFICIAL_NUMBER = Hint("ssn social_security passport* national_id nino iban bank_account dni cpf bsn pesel")
