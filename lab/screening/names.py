"""What the names of columns, rows and folders say."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from lab.reading.folders import part_named
from lab.reading.upload import path_parts

FILE_NAME = "(file name)"  # stands for a column, in data whose rows are files
_WORD = re.compile(r"[^\W\d_]+")


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


# In English, German, French, Spanish, Portuguese, Italian and Dutch.
PERSON_WORDS = _listed("""
    patient subject person people participant user customer client speaker student pupil player athlete author
    writer respondent member employee driver child donor voice proband teilnehmer kunde schüler spieler sujet
    personne élève joueur paciente sujeto persona participante usuario cliente alumno jugador pessoa aluno paziente
    soggetto utente patiënt persoon leerling klant
""")
ID_WORDS = PERSON_WORDS | _listed("id uuid pid uid nr key serial specimen session device animal")
PLACE_WORDS = _listed("""
    town city village region country state county province district borough suburb neighborhood neighbourhood area
    zone location place postcode zip zipcode postal street station stadt ort land bezirk plz gemeinde ville commune
    quartier pays région ciudad barrio país provincia municipio cidade bairro città comune regione stad wijk
    gemeente plaats
""")
TIME_WORDS = _listed("""
    date time timestamp t day week month year period step tick epoch datum zeit tag woche monat jahr jour semaine
    mois année fecha día semana mes año dia ano giorno anno dag jaar
""")
BIRTH_WORDS = _listed("birth birthday birthdate born dob geburtsdatum naissance nacimiento")


def words_in(name: str) -> set[str]:
    return {word.casefold() for word in _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))}


def file_names(paths: Sequence[str]) -> pd.Series:
    """With their folders, which may hold one person or session each."""
    return pd.Series([str(PurePosixPath(path).with_suffix("")) for path in paths], dtype="str", name=FILE_NAME)


def given_parts(paths: Sequence[str]) -> np.ndarray | None:
    """Each file's part, if at some level the folders are named for training and for testing or validation."""
    folders = [path_parts(path)[:-1] for path in paths]
    for level in range(min(map(len, folders), default=0)):
        parts = {name: part_named(name) for name in {each[level] for each in folders}}
        if all(parts.values()) and {"training"} < set(parts.values()):
            return np.array([parts[each[level]] for each in folders])
    return None
