"""METEOR's settings for each language.

The parameters and word lists are part of the metric's definition. They are those of METEOR 1.5 by
Michael Denkowski and Alon Lavie, whose abbreviations come from the Moses tokeniser.
"""

from typing import NamedTuple

MODULES = ("exact", "stem", "synonym", "paraphrase")


class Parameters(NamedTuple):
    alpha: float  # recall against precision
    beta: float  # shape of the penalty for fragments
    gamma: float  # its size
    delta: float  # content words against function words
    weights: tuple[float, float, float, float]  # in the order of MODULES


PARAMETERS = {
    "en": Parameters(0.85, 0.2, 0.6, 0.75, (1, 0.6, 0.8, 0.6)),
    "de": Parameters(0.95, 1.0, 0.55, 0.55, (1, 0.8, 0, 0.2)),
    "fr": Parameters(0.9, 1.4, 0.6, 0.65, (1, 0.2, 0, 0.4)),
    "es": Parameters(0.65, 1.3, 0.5, 0.8, (1, 0.8, 0, 0.6)),
    "cs": Parameters(0.95, 0.2, 0.6, 0.8, (1, 0, 0, 0.4)),
}
LANGUAGE_INDEPENDENT = Parameters(0.75, 1.4, 0.7, 0.5, (1, 0.5, 0.5, 0.5))

STEMMERS = {
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nb": "norwegian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
    "tr": "turkish",
}


def _words(*lists: str) -> frozenset[str]:
    return frozenset(" ".join(lists).split())


# The Java program uses its English list whatever the language, so published scores do too.
FUNCTION_WORDS = _words(
    """a about after all also an and are as at be been but by can could first for from had has have
    he her his i if in into is it its last more new no not of on one or other out over people said
    she so some than that the their there they this time to two up was we were what when which who
    will with would year years you s 's 't -lrb- -rrb- , . : ? $ ( ) " ' ’ “ ” - -- —"""
)

_CAPITALS = "A B C D E F G H I J K L M N O P Q R S T U V W X Y Z"
_ROMAN = "II III IV VI VII VIII IX XI XII XIII XIV XV XVI XVII XVIII XIX XX"
_TITLES = """Adj Adm Adv Asst Bart Bldg Brig Bros Capt Cmdr Col Comdr Con Corp Cpl DR Dr Ens Gen Gov
    Hon Hosp Insp Lt MM MR MRS MS Maj Messrs Mlle Mme Mr Mrs Ms Msgr Op Ord Pfc Ph Prof Pvt Rep
    Reps Res Rev Rt Sen Sens Sfc Sgt Sr St Supt Surg"""
_RUSSIAN_UNITS = _words("г гг га дм кг км л м мг мм см т")

# Words that keep their full stop, for each language that the Java program can normalise.
ABBREVIATIONS = {
    "cs": _words(),
    "en": _words(_CAPITALS, _TITLES, "Drs Hr Nos Nr rev v vs"),
    "de": _words(
        _CAPITALS,
        _CAPITALS.lower(),
        _ROMAN,
        _ROMAN.lower(),
        _TITLES,
        *map(str, range(1, 100)),
        """Art BSE Buchst Ca Chr Co Dkr Ltd Mio Mrd MwSt No Nos Nr SA Std Zt bzgl bzw ca dergl dgl
        etc evtl ff ggf jun pp sen sog sogen spp usf usw vgl vs zzt""",
    ),
    "fr": _words(
        _CAPITALS,
        _CAPITALS.lower(),
        """MM SS al ann apr art auj av boul ca cf chap contr dir éd env etc ex fasc fém fig fr hab
        ibid id inf lib masc ms pl pp sec sect sing sq sqq suiv sup suppl tél vb vol vs""",
    ),
    "es": _words(
        _CAPITALS,
        """Apdo Av Bco Da Dep Dn Dr Dra Excmo Fil Gral Let Lic Prof Pts Rte Sr Sra Srta Sta Sto Tel
        Ud Uds Vd Vds adj admón afmo apdo av c cap cm cta dcha doc ej entlo esq etc gr grs izq kg km
        mg mm núm p ptas pág págs s vid vol""",
    ),
    "ru": _words(
        _CAPITALS,
        *_RUSSIAN_UNITS,
        *(f"{digit}{unit}" for digit in range(10) for unit in _RUSSIAN_UNITS),
        *(f"{numeral}в {numeral}вв" for numeral in "CILMVX"),
        """Исп Тел бульв в вв гл гос д доп др е ед зам и инд исп к кап кв кл кол комн коп куб лиц лл
        макс мин мл млн млрд н наб нач неуд ном о обл обр общ ок ост отл п пер перераб пл пос пр
        просп проф р ред руб с сб св соч ср ст стр тел тех тт туп тыс уд ул уч физ х хор ч чел шт
        экз э""",
    ),
}
ABBREVIATIONS_BEFORE_NUMBERS = {"en": _words("Art No pp")}
