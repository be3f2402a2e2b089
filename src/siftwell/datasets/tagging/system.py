"""The tags that every environment has, and the signs by which each is known."""

from __future__ import annotations

from dataclasses import dataclass

_WORD = r"[^\W\d_](?:[^\W\d_]|[-'’.])*"
_WORDS = rf"{_WORD}(?:,? +{_WORD}){{0,5}}"
_LETTERS = r".*[^\W\d_].*"
_EMAIL = r"[^@\s]+@[^@\s]+\.[^@\s.]{2,}"
_PHONE = r"\+?(?:[-()./ ]*\d){6,17}(?: *(?:x|ext\.?) *\d+)?"
_DATE = r"(?:\d{1,4}[-/. ]+\w{1,9}[-/. ]+\d{1,4}|\w{3,9} \d\d?,? \d{4})"
_MOMENT = rf"{_DATE}[T ,]+\d\d?:\d\d.*"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_IBAN = r"[a-z]{2}\d\d(?: ?[a-z0-9]){11,30}"
_WEBSITE = r"(?:https?://|www\.)\S+"
_TITLES = r"(?:mr|mrs|ms|miss|mx|dr|prof|rev|sir|herr|frau|mme|mlle|sr|sra)\.?"
_STREETS = "st|street|rd|road|ave|avenue|lane|ln|drive|dr|way|blvd|boulevard|court|ct|place|pl|close|terrace|square"
_STREET = (
    rf"(?:.*, *)?\d+\w? .*\b(?:{_STREETS})\b.*|(?:\d+\w?,? )?(?:rue|avenue|via|calle|rua|avenida) .+"
    r"|.*(?:stra(?:ss|ß)e|str\.|weg|gasse|allee|platz|straat|laan|gatan) \d.*"
)
_LEGAL_FORMS = (
    r"ltd|limited|inc|llc|llp|plc|corp|corporation|co|gmbh|ag|kg|s\.?a|sarl|sas|s\.?r\.?l|spa|b\.?v|n\.?v|pty"
)


@dataclass(frozen=True)
class SystemTag:
    """`headings` are phrases that name such a column, in plain lower-case letters.

    Under one of them, most values must look `plausible`. Under any other, nearly all must be `telling`.
    """

    parent: str | None
    description: str
    headings: str = ""
    plausible: str = ".*"
    telling: str | None = None


SYSTEM_TAGS = {
    "name": SystemTag(None, "A person's name, or part of it"),
    "title": SystemTag("name", "Mr, Ms, Dr", "title, salutation, anrede, civilite", _TITLES, _TITLES),
    "first_name": SystemTag(
        "name",
        "A given name",
        "first name, given name, forename, fname, christian name, name first, vorname, prenom, voornaam, nombre, nome",
        _WORDS,
    ),
    "middle_name": SystemTag("name", "A middle name or initial", "middle name, middle initial, mname", _WORDS),
    "last_name": SystemTag(
        "name",
        "A family name",
        "last name, surname, family name, lname, maiden name, name last, nachname, familienname, nom, nom de famille, "
        "achternaam, apellido, apellidos, cognome, sobrenome",
        _WORDS,
    ),
    "full_name": SystemTag("name", "A whole name", "name, full name, contact person, naam", _WORDS),
    "address": SystemTag(None, "A postal address, or part of it"),
    "street": SystemTag(
        "address",
        "A street, or a line of an address",
        "street, street name, address, addr, address line, strasse, adresse, anschrift, rue, straat, adres, calle, "
        "direccion, indirizzo, endereco",
        r"[^@]*[^\W\d_][^@]*",
        _STREET,
    ),
    "house_number": SystemTag(
        "address", "The number in a street", "house number, house no, street number, street no, hausnummer, huisnummer"
    ),
    "city": SystemTag(
        "address",
        "A city or town",
        "city, town, suburb, locality, municipality, stadt, ort, wohnort, ville, plaats, woonplaats, ciudad, citta, "
        "cidade",
        _LETTERS,
    ),
    "region": SystemTag(
        "address", "A state, province or county", "state, province, county, region, bundesland, provincia", _WORDS
    ),
    "postcode": SystemTag(
        "address",
        "A postal code",
        "postcode, post code, postal code, postal, zip, zip code, plz, postleitzahl, code postal, codigo postal, cep",
        r"(?=.*\d)[a-z0-9][-a-z0-9 ]{2,9}",
        r"[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}|[a-z]\d[a-z] \d[a-z]\d|\d{5}-\d{4}",
    ),
    "country": SystemTag("address", "A country", "country, country code, land, pays, pais, paese", _WORDS),
    "email": SystemTag(
        None, "An e-mail address", "email, e mail, mail, email address, courriel, correo", ".*@.*", _EMAIL
    ),
    "phone": SystemTag(
        None,
        "A telephone number",
        "phone, telephone, tel, phone number, phone no, telefon, telefono, telefonnummer, telefoon, telefone",
        _PHONE,
        r"\+[1-9](?:[-(). ]*\d){7,14}|\(\d{2,5}\) ?\d{3,4}[-. ]?\d{3,4}|\d{3}[-.]\d{3}[-.]\d{4}",
    ),
    "mobile_phone": SystemTag(
        "phone", "A mobile number", "mobile, cell, mobile phone, cell phone, mobile number, handy, movil", _PHONE
    ),
    "fax": SystemTag("phone", "A fax number", "fax, fax number, telefax", _PHONE),
    "company": SystemTag(
        None,
        "An organisation's name",
        "company, organisation, organization, employer, business name, firm, firma, unternehmen, societe, entreprise, "
        "empresa, bedrijf, azienda",
        _LETTERS,
        rf".+[ ,](?:{_LEGAL_FORMS})\.?",
    ),
    "job_title": SystemTag("company", "A person's job", "job title, job, occupation, profession, beruf", _LETTERS),
    "website": SystemTag("company", "A web address", "website, web site, url, homepage", r"\S+\.\S+", _WEBSITE),
    "date": SystemTag(
        None, "A date", "date, datum, fecha", rf"{_DATE}|(?:19|20)\d{{6}}", r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}"
    ),
    "birth_date": SystemTag(
        "date",
        "A date of birth",
        "birth date, date of birth, dob, birthday, born, geburtsdatum, date de naissance, fecha de nacimiento, "
        "geboortedatum",
        rf"{_DATE}|{_MOMENT}|(?:19|20)\d{{6}}",
    ),
    "timestamp": SystemTag("date", "A date with a time of day", telling=_MOMENT),
    "id": SystemTag(None, "An identifier", "id, identifier, key, ref, reference, number, no, nr, sku", r"(?=.*\d)\S+"),
    "uuid": SystemTag("id", "A universally unique identifier", "uuid, guid", _UUID, _UUID),
    "iban": SystemTag(
        "id", "An international bank account number", "iban", _IBAN, r"(?-i:[A-Z]{2}\d\d(?: [A-Z0-9]{4}){3,7}.*)"
    ),
    "tax_id": SystemTag(
        "id",
        "A tax or social security number",
        "tax id, tax number, vat id, vat number, vat no, ssn, soc sec id",
        r".*\d{2}.*",
        r"\d{3}-\d\d-\d{4}",
    ),
}

# Before `name`, these show that it is a person's. Any other word, as in `product name`, shows that it is not.
PEOPLE = "customer|client|contact|person|employee|patient|member|owner|student|applicant|recipient|billing|shipping"
# After a phrase, these do not change what it names: `city name`, `phone 2`, `email work`.
FILLERS = "name|line|text|value|home|work|primary|secondary|main|billing|shipping"
