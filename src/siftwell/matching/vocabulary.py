"""Words that matching knows. All are in lower case and without accents."""

from __future__ import annotations

from siftwell.contacts.addresses import words as postal


def _abbreviations(text: str) -> dict[str, str]:
    """From groups like `street=st`, in which the last spelling stands for the others."""
    groups = [group.split("=") for group in text.split()]
    return {word: group[-1] for group in groups for word in group[:-1]}


def _words(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


PLACEHOLDERS = _words("""
    n_a na nan none null nil unknown unk not_known not_available not_applicable not_given not_provided
    not_specified not_stated unspecified undefined missing blank empty tbc tbd tba test dummy withheld refused
    anonymous no_name noname no_email noemail no_phone no_address no_data no_fixed_abode nfa fnu lnu
    occupier the_occupier current_resident current_occupant cash_sale cash_customer walk_in
    unbekannt keine_angabe k_a inconnu inconnue non_renseigne desconocido desconocida sin_datos sconosciuto
    onbekend desconhecido nieznany brak okand ukjent ukendt
""")
NOBODYS_MAILBOXES = _words("noemail nomail noreply donotreply none unknown dummy null nobody")
PLACEHOLDER_MAILBOXES = [*NOBODYS_MAILBOXES, *_words("no na test x xx xxx")]  # which somebody may really have
ROUNDED = r"\s*\d(?:[.,]\d{1,5})?[eE]\+\d\d\s*"  # a spreadsheet has kept only the first digits of a long number
FORMULA_ERROR = r"#(?:value!|ref!|name\?|div/0!|num!|null!|spill!|#+)"
COUNTING = "0?123456789?0?"
OFFICE_MAILBOXES = _words("""
    info sales office contact admin hello mail email support enquiries inquiries accounts billing service reception
    team orders kontakt contacto contato post
""")

TITLES = _words("""
    mr mrs ms miss mx master dr doctor prof professor sir dame lord lady rev revd reverend hon rt capt captain
    col maj sgt herr frau mme mlle madame monsieur sra srta senor senora sig dott dhr mevr
""")
NAME_ENDINGS = _words("esq phd md obe mbe cbe qc kc dds mba")
PARTICLES = _words("van von der den de del della di da das dos du la le ten ter of")
GENERATIONS = _abbreviations("junior=jnr=ii=jr senior=snr=sr iii=3rd iv=4th")

LEGAL_FORMS = _words("""
    ltd limited plc llp llc lp inc incorporated corp corporation co company pty proprietary gmbh mbh ag kg ug
    sa sarl sas srl spa bv nv ab oy aps sl ltda
""")
ORGANISATION_WORDS = _words("""
    ltd limited plc llp llc inc corp corporation company pty gmbh sarl srl group holdings services partners
    associates association foundation trust bank school academy college university hospital clinic church
    centre center club hotel restaurant cafe bar grill shop store and of the
""")
ORGANISATION_SPELLINGS = _abbreviations("""
    centre=center=cntr=ctr association=assoc=assn international=intl brothers=bros saint=st mount=mt
    services=service=svcs=svc department=dept university=univ manufacturing=mfg national=natl
    management=mgmt institute=inst
""") | dict.fromkeys([*LEGAL_FORMS, "the", "and"], "")

_STREET_TYPES = [*sorted(postal.SURE_TYPES), "GROVE", "GARDENS"]
_ABROAD = _words("rue calle avenida via viale piazza rua ulica ul weg allee chemin")
STREET_WORDS = [*(word.lower() for kind in _STREET_TYPES for word in postal.spellings(kind)), *_ABROAD]
# The shortest spelling stands for all, so that two streets do not look alike for their type alone.
ADDRESS_SPELLINGS = {
    word.lower(): min(sorted(postal.spellings(full)), key=len).lower()
    for full in [*_STREET_TYPES, *postal.DIRECTIONS, *map(postal.key, ["MT", "FT", "FL", "BLDG", "1ST", "2ND", "3RD"])]
    + [f"{number}TH" for number in range(4, 13)]
    for word in postal.spellings(full)
} | _abbreviations("apartment=flat=unit=suite=ste=apt")
REGIONS = {name.lower(): usual.lower() for states in postal.STATES.values() for name, usual in states.items()} | {
    name.lower(): country.lower() for country, names in postal.COUNTRY_NAMES.items() for name in names
}
PLACE_SPELLINGS = _abbreviations("saint=sankt=st mount=mt fort=ft north=nth=n south=sth=s east=e west=w upon=on")
GENDERS = _abbreviations("""
    male=man=mannlich=masculin=masculino=homme=hombre=maschio=m
    female=woman=w=weiblich=feminin=femenino=feminino=femme=mujer=femmina=vrouw=f u=x=
""")
GENDERS_OF_TITLES = dict.fromkeys(TITLES, "") | _abbreviations("""
    mr=master=sir=lord=herr=monsieur=senor=dhr=m mrs=ms=miss=dame=lady=frau=mme=mlle=madame=sra=srta=senora=mevr=f
""")
MONTHS = _words("jan feb mar apr may jun jul aug sep oct nov dec")
# Months of other languages that do not begin as the English ones do, and the words between a date's parts.
DATE_SPELLINGS = _abbreviations("""
    enero=ene=gennaio=gen=jan fevrier=fevr=fev=fevereiro=feb maerz=mrz=maart=mrt=mar avril=avr=abril=abr=apr
    mai=mayo=maio=maggio=mag=mei=maj=may juin=giugno=giu=jun juillet=juil=luglio=lug=jul aout=agosto=ago=aug
    settembre=setembro=set=sep oktober=okt=ottobre=ott=outubro=out=oct dezember=dez=dezembro=diciembre=dicembre=dic=dec
    de= del= of= the=
""")

# A heading has a role if it holds one of these as whole words, or as all its letters. The first role wins.
HEADINGS = {
    "ignore": """created updated modified changed edited loaded inserted imported exported extracted synced last_seen
        last_login geandert modifie modificado modificato gewijzigd timestamp load_date load_time signed_up signup
        amount balance price total revenue salary cost spend row rownum uuid guid batch title salutation anrede
        civilite cluster_id match_level match_status""",
    "email": "email e_mail mail courriel correo epost emailaddress eposta почта 邮箱 メール 이메일",
    "phone": """phone telephone tel mobile cell cellphone mobil telefon telefono telefone telefoon handy portable
        movil celular cellulare telefonnummer telefoonnummer phonenumber телефон 電話 電話番号 电话 手机 mobilnummer
        handynummer rufnummer festnetz gsm puhelin tlf τηλεφωνο 携帯 전화 هاتف""",
    "birth_year": "birth_year year_of_birth yob geburtsjahr annee_naissance geboortejaar dob_year dob_y byear",
    "birth_month": "birth_month month_of_birth geburtsmonat mois_naissance geboortemaand dob_month dob_m bmonth",
    "birth_day": "birth_day day_of_birth geburtstag jour_naissance geboortedag dob_day dob_d bday",
    "birth_date": """dob birth born birthday birthdate geburtsdatum geboren geb naissance nacimiento nascita
        nascimento geboortedatum urodzenia рождения 生年月日 出生日期 fodelsedatum fodselsdato ne_le nee_le ne_e_le
        nac nasc dogum narozeni szuletesi nasterii syntymaaika γεννησης 생년월일 الميلاد""",
    "postcode": """postcode post_code postal postalcode zip zipcode plz postleitzahl cp cep cap pocztowy postnummer
        postnr psc posta_kodu postinumero индекс 邮编 郵便番号 우편번호""",
    "house_number": """house_number house_no house_num street_number street_no street_num building_number hausnummer
        hausnr huisnummer civico""",
    "identifier": """ssn sin nino nhs tfn abn acn ein vat tax passport licence license social_security national_id
        national_insurance member membership loyalty bsn nif dni cpf cnpj pesel siret siren personnummer
        codice_fiscale iban kimlik cnp инн снилс 身份证""",
    "middle_name": "middle middlename mname second_name initials отчество",
    "given_name": """first_name firstname fname given givenname forename forenames christian_name vorname prenom
        voornaam imie fornamn fornavn etunimi имя 名 jmeno prenume keresztnev""",
    "family_name": """last_name lastname lname surname family_name familyname nachname familienname nom_de_famille
        apellido apellidos cognome sobrenome apelido achternaam nazwisko efternamn etternavn efternavn sukunimi
        фамилия 姓 soyad soyadi prijmeni vezeteknev прізвище επωνυμο""",
    "city": """city town suburb locality municipality ort stadt wohnort ville commune ciudad localidad poblacion
        municipio citta comune cidade plaats woonplaats miasto город 城市 sehir mesto varos oras kaupunki postort""",
    "region": "state county province region bundesland departement provincia estado country land pays pais",
    "street": """address addr street strasse anschrift adresse rue direccion calle domicilio indirizzo via endereco
        rua adres straat ulica adress gatuadress адрес 住所 地址 ulice adresa osoite διευθυνση 주소 العنوان""",
    "gender": "gender sex geschlecht sexe sexo sesso geslacht plec cinsiyet пол 性别 性別 성별",
    "organisation": """company organisation organization business firm firma unternehmen entreprise societe empresa
        azienda bedrijf bedrijfsnaam supplier vendor raison_sociale razon_social ragione_sociale firmenname
        lieferant fournisseur proveedor fornitore sirket компания организация 公司 会社 회사""",
    "name": """name fullname nom nombre nome naam namn navn nazwa фио 姓名 氏名 kundenname 名前
        이름 성명 الاسم""",
}
WHOLE_HEADINGS = {
    **dict.fromkeys(["first", "ad", "adi"], "given_name"),
    **dict.fromkeys(["last", "family"], "family_name"),
    **dict.fromkeys(["ad soyad", "adi soyadi", "nombre y apellidos", "nome e cognome", "first and last name"], "name"),
}
HEADINGS_BY_ROLE = {role: _words(words) for role, words in HEADINGS.items()}
