"""The words that decide what a command does, in each of Parakeet's languages."""

from dataclasses import dataclass
from functools import cache

from ...text import fold, number_words, ordinal_words

# Per language: the words that switch something, the words that lead to a value, and the articles.
_WORDS = {
    "bg": ("включи изключи отвори затвори", "на до", ""),
    "cs": ("zapni vypni rozsviť zhasni otevři zavři", "na", ""),
    "da": ("tænd sluk åbn luk op ned", "til på", ""),
    "de": (
        "an aus ein ab auf zu hoch runter öffne schließe schließ",
        "auf um für",
        "der die das den",
    ),
    "el": ("άναψε σβήσε άνοιξε κλείσε", "σε στο στους", "το τη την τον τα"),
    "en": ("on off up down open close closed lock unlock", "to too for at by", "the my"),
    "es": ("enciende prende apaga abre cierra sube baja", "a al en", "el la los las"),
    "et": ("sisse välja ava sulge", "", ""),
    "fi": ("päälle pois sytytä sammuta avaa sulje", "", ""),
    "fr": ("allume allumer éteins éteindre ouvre ouvrir ferme fermer", "à de sur", "le la les"),
    "hr": ("uključi isključi upali ugasi otvori zatvori", "na", ""),
    "hu": ("be ki fel le nyisd zárd", "", "a az"),
    "it": ("accendi spegni apri chiudi alza abbassa", "a al su", "il lo la le gli"),
    "lt": ("įjunk išjunk atidaryk uždaryk", "į iki", ""),
    "lv": ("ieslēdz izslēdz atver aizver", "uz", ""),
    "mt": ("ixgħel itfi iftaħ agħlaq", "għal", ""),
    "nl": ("aan uit open dicht omhoog omlaag", "op naar", "de het"),
    "pl": ("włącz wyłącz zapal zgaś otwórz zamknij", "na do", ""),
    "pt": ("liga ligar desliga desligar acende apaga abre fecha", "para a em", "o a os as"),
    "ro": ("pornește oprește aprinde stinge deschide închide", "la", ""),
    "ru": ("включи выключи отключи открой закрой", "на до", ""),
    "sk": ("zapni vypni rozsvieť zhasni otvor zatvor", "na", ""),
    "sl": ("vklopi izklopi prižgi ugasni odpri zapri", "na", ""),
    "sv": ("på av tänd släck öppna stäng", "till", ""),
    "uk": ("увімкни вимкни відкрий закрий", "на до", ""),
}
# Colours and levels.
_VALUES = {
    "de": "rot grün blau gelb weiß schwarz orange lila rosa braun warm kalt hell dunkel halb "
    "maximum minimum",
    "en": "red green blue yellow white black orange purple pink brown warm cool cold high medium "
    "low half full max maximum minimum",
    "es": "rojo verde azul amarillo blanco negro naranja morado rosa marrón máximo mínimo",
    "fr": "rouge vert bleu jaune blanc noir orange violet rose marron maximum minimum",
    "it": "rosso verde blu giallo bianco nero arancione viola rosa marrone massimo minimo",
    "nl": "rood groen blauw geel wit zwart oranje paars roze bruin maximaal minimaal",
    "ru": "красный зелёный синий жёлтый белый оранжевый розовый максимум минимум",
}
# After a number, these make it an amount.
_UNITS = {
    "de": "prozent grad sekunden minute minuten stunde stunden stufe stufen mal bisschen wenig",
    "en": "percent cent degree degrees second seconds minute minutes hour hours notch notches "
    "step steps more time times",
    "es": "ciento grado grados segundos minuto minutos hora horas vez veces poco",
    "fr": "cent pourcent degré degrés secondes minute minutes heure heures fois peu",
    "it": "percento grado gradi secondi minuto minuti ora ore volta volte po",
    "nl": "procent graad graden seconden minuut minuten uur keer beetje",
    "pt": "grau graus segundos minuto minutos hora horas vez vezes pouco",
    "ru": "процентов градус градуса градусов секунд минут час часа часов раз раза",
}
# These tell one of a pair of devices from the other.
_PLACES = {
    "de": "links rechts linke rechte linken rechten oben unten vorne hinten",
    "en": "left right front back top bottom upper lower",
    "es": "izquierda derecha izquierdo derecho arriba abajo",
    "fr": "gauche droite droit haut bas avant arrière",
    "it": "sinistra destra sinistro destro sopra sotto",
    "nl": "links rechts linker rechter boven beneden achter",
    "ru": "левый правый левую правую слева справа верхний нижний",
}


@dataclass(frozen=True)
class CommandWords:
    """One language's, folded. They guard free text, where no sentence says what a word is for."""

    code: str
    switches: frozenset[str]
    before_value: frozenset[str]
    articles: frozenset[str]
    numbers: frozenset[str]
    #: Units included.
    values: frozenset[str]
    units: frozenset[str]
    places: frozenset[str]

    @property
    def capitalises_nouns(self) -> bool:
        return self.code == "de"


@cache
def command_words(code: str) -> CommandWords:
    switches, before_value, articles = (frozenset(fold(w).split()) for w in _WORDS[code])
    counted = [number_words(number, code) for number in (*range(101), 200, 1000)]
    counted += [form for number in range(1, 21) for form in ordinal_words(number, code)]
    # Words that only join two numbers, like the "et" of "vingt et un", aren't numbers.
    numbers = frozenset(fold(words.split()[end]) for words in counted for end in (0, -1))
    values, units, places = (
        frozenset(fold(words.get(code, "")).split()) for words in (_VALUES, _UNITS, _PLACES)
    )
    return CommandWords(
        code, switches, before_value, articles, numbers, values | units, units, places
    )
