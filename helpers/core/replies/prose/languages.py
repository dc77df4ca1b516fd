"""One row for each language. A short sentence in any other is in doubt.

Each `step` is the first person, less the verbs that report or only state a view.
"""

from .english import ENGLISH
from .language import Language, any_of, anywhere, last_word, words

_ENGLISH_ENDING = anywhere(r"[a-z](?:ed|ly|tion|s)\b")
_ALONE = r"(?=,|\W*\Z)"

_GERMAN_NO_STEP = any_of(r"""
    habe? bin war kann fand weiß hoffe denke glaube empfehle verstehe wünsche danke freue heiße würde \w+[^ir]te""")
GERMAN = Language(
    common=words(r"""
        der die das den dem ein einen? es ist sind und nicht ich wir sie du zu mit im auf wurde habe jetzt nun bitte
        alles erfolgreich \w+(?:ung|ungen|lich) ge\w{3,}t"""),
    step=words(rf"""
        ich_(?!{_GERMAN_NO_STEP}\b)\w+ (?!{_GERMAN_NO_STEP}\b)\w+e_ich muss_ich
        lass\w*_(?:sie_)?(?:mich|uns)
        (?:schauen|sehen|prüfen)_wir (?:moment|augenblick)(?:_bitte|{_ALONE})"""),
    not_now=words(rf"wenn falls sobald nicht{_ALONE} keine? morgen künftig gerne? merken?"),
    asks=words(r"bitte_(?!warte)\w+ bescheid"),
    sorry=words(r"entschuldig\w+ tut_mir_leid verzeihung"),
    dangling=last_word("der die den dem des eine[nmrs]? und oder aber dass weil für von"),
)
DUTCH = Language(
    common=words("de het een is zijn er van en niet ik je met voor op staat heb nu"),
    step=words(r"""
        ik_(?!(?:heb|had|ben|was|kan|kon|hoop|denk|raad|weet|zie|vond|zou)\b)\w+ (?:ga|zal|moet)_ik laat_me laten_we
        momentje een_moment"""),
    not_now=words("als zodra niet geen morgen"),
    asks=words(r"laat_(?:\w+_){1,2}weten graag"),
    sorry=words("excuses sorry"),
    dangling=last_word("de het een van omdat maar"),
)
SCANDINAVIAN = Language(
    common=words("jag jeg är er och og det att ikke inte har på som till til finns filen nu nå"),
    step=words(r"""
        j[ae]g_(?:ska|skal|vil|måste|må|(?!(?:har|är|er|var|tror|ser|h[oå]pp?[ae][rs]|förstår|forstår)\b)\w+r)
        (?:ska|skal|\w+[ae]r)_j[ae]g låt_mig la_meg lad_mig ögonblick øye?blikk?"""),
    not_now=words("om_du hvis när når inte ikke imorgon i_morgen"),
    asks=words("vänligen vennligst venligst"),
    sorry=words("förlåt ursäkta beklager undskyld"),
)
_FRENCH_NO_STEP = any_of(r"""
    ne? suis(?!_en_train) peux pense crois sais vois comprends reste vous te? m'appelle recommande \w\w+ais""")
FRENCH = Language(
    common=words(r"""
        le la les un une des du il y est sont et pas je j'ai vous tu dans pour avec voici c'est maintenant
        de en à ce qui que tout \w+ée?s?"""),
    step=words(rf"""
        je_(?!{_FRENCH_NO_STEP}\b)\w+
        j'(?!ai\b|espère|avais|étais|aime)\w+ nous_allons on_va laisse\w*-moi un_(?:instant|moment)(?:_s|{_ALONE})"""),
    terse_step=words(rf"^(?:maintenant,?_)?\w{{3,}}(?<![st]i)ons en_cours{_ALONE}"),
    not_now=words("si_(?:vous|tu|besoin) dès_que une_fois_que quand demain désormais"),
    asks=words(r"veuillez_(?!patienter)\w+ dite?s-moi merci_de"),
    sorry=words(r"désolée? pardon excuse\w*"),
    dangling=last_word("les une des du (?:de|à|sur)_l[ae] et ou mais que dans pour avec"),
)
SPANISH = Language(
    common=words(r"""
        el la los las un una es son está hay y de del que en con para por se he ha voy ahora
        lo era \w+(?:[ai]do|mente|ción)"""),
    step=words(rf"""
        (?:voy|vamos|procedo)_a déjame permíteme veamos (?:necesito|necesitamos|debo|debemos|tengo_que)_\w+[aei]r
        \w{{2,}}[aei]ré haré estoy_\w+ndo l[oa]_\w+o_ahora un_momento(?:_por|{_ALONE})
        ^(?:ahora|primero|luego),?_(?:l[oa]s?_)?(?!todo|solo|cuando|tengo|veo|entiendo)\w{{2,}}(?:o|[aei]mos)"""),
    terse_step=words(r"""
        ^(?!cuando|entiendo|recomiendo|esperando)\w+(?:ando|iendo)
        ^(?!(?:como|pero|todo|solo|tengo|veo|cuando|\w+[ai]do|\w+iendo)\b)\w+o_(?:el|la|los|las)"""),
    not_now=words(r"""
        ^(?:si|cuando) (?:si|cuando)_(?:quier[ae]s?|lo|me|necesit[ae]s?|dese[ae]s?) en_cuanto una_vez no_(?:voy|\w+ré)
        mañana en_cuenta"""),
    asks=words(r"por_favor,?_(?!espera)\w+ dime avísame confirma"),
    sorry=words(r"perd[oó]n\w* disculp\w+ lo_siento"),
    dangling=last_word("el los las una del (?:a|de|en|con|para|por)_la y pero que con para por"),
)
PORTUGUESE = Language(
    common=words(r"""
        o os a as um uma é são está há e de do da que em no na com para não foi você vou agora
        pel[oa] \w+(?:[ai]do|mente|ção)"""),
    step=words(rf"""
        vou vamos irei deix[ae](?:-me|_eu) (?:preciso|precisamos|devo)_\w+[aei]r \w{{2,}}[aei]rei
        estou_(?:\w+ndo|a_\w+r) um_(?:momento|instante){_ALONE} ^(?:agora|primeiro),?_(?!tudo|tenho|vejo)\w{{3,}}o"""),
    terse_step=words(r"^(?!quando|entendo|recomendo|aguardando)\w+[aei]ndo"),
    not_now=words("^(?:se|quando) (?:se|quando)_(?:você|quiser|precisar) assim_que não_vou amanhã"),
    asks=words(r"por_favor,?_(?!aguarde)\w+ me_(?:avise|diga) avise-me"),
    sorry=words(r"desculp\w+ perdão"),
    dangling=last_word("uma dos das mas que com para"),
)
ITALIAN = Language(
    common=words(
        r"il lo la i gli le un una è sono ci e di del che in con per non ho ora adesso \w+(?:ato|mente|zione)"
    ),
    step=words(rf"""
        vado_a procedo fammi lasciami (?:devo|dobbiamo)_\w+re \w{{2,}}[aei]rò farò sto_\w+ndo
        \w{{3,}}o_subito un_(?:attimo|momento){_ALONE}
        ^(?:ora|adesso|prima|poi),?_(?!tutto|sono|vedo|capisco)\w{{3,}}o"""),
    terse_step=words(r"""
        ^(?!abbiamo|siamo)\w+iamo
        ^(?!(?:ecco|sono|solo|dopo|quando|vedo|\w+[aiu]to)\b)\w{3,}o_(?:il|lo|la|i|gli|le)"""),
    not_now=words("^(?:se|quando) (?:se|quando)_(?:vuoi|vuole|serve|mi) appena domani"),
    asks=words("per_favore fammi_sapere dimmi"),
    sorry=words(r"scus\w+ mi_dispiace"),
    dangling=last_word("il gli una di [dns][eu]lla (?:con|per)_la che con"),
)
_POLISH_NO_STEP = any_of("się mogę widzę dziękuję myślę proszę polecam przepraszam mam mamy program")
POLISH = Language(
    common=words(r"jest są nie na w z że to teraz \w*[ąęłśżźćń]\w*"),
    step=words(rf"""
        (?:^|(?:teraz|najpierw|zaraz)_)(?!{_POLISH_NO_STEP}\b)\w+(?:ę|[^ł]am|my) muszę chwileczkę"""),
    not_now=words("jeśli jeżeli gdy kiedy jutro"),
    asks=words("proszę daj_znać"),
    sorry=words("przepraszam"),
)
_RUSSIAN_NOW = any_of("я сейчас теперь сначала затем далее зараз тепер спочатку")
_RUSSIAN_STANCE = any_of(r"""
    могу можу вижу бачу думаю надеюсь понимаю рекомендую советую знаю прошу благодарю дякую жду желаю
    всем этим таким затем причем при?чём \w+(?:[ое]му|[ьи]ю)""")
RUSSIAN_AND_UKRAINIAN = Language(
    common=anywhere("[а-яёіїєґ]{2,}"),
    step=words(rf"""
        давай(?:те)? позвольте мне_нужно мені_потрібно подожд\w+ ^(?:одну_)?(?:минут|секунд|хвилин)\w*у{_ALONE}
        (?:^|{_RUSSIAN_NOW},?_(?:мы_|ми_)?)(?!{_RUSSIAN_STANCE}\b)\w{{2,}}(?:[ую]|[еиё]мо?)(?:с[ья])?"""),
    not_now=words("если когда как_только завтра якщо коли не_буду"),
    asks=words("пожалуйста дайте_знать сообщите скажите будь_ласка"),
    sorry=words(r"извин\w+ прости\w* прощения вибач\w+ перепрошую"),
    dangling=last_word("и в на с для что но или та що"),
)
TURKISH = Language(
    common=words(r"bir ve bu var yok için dosya\w* \w*(?-i:[ğışİŞ])\w*"),
    step=words(rf"\w+(?:[ae]c[ae]ğım|[ae]c[ae]ğim|yorum|[ae]l[ıi]m|[ae]y[ıi]m) bir_(?:saniye|dakika){_ALONE}"),
    not_now=words(r"eğer yarın \w+s[ae]n(?:[ıi]z)?"),
    asks=words("lütfen"),
    sorry=words("özür üzgünüm"),
)
INDONESIAN = Language(
    common=words("yang dan di ini itu ada tidak saya anda sudah telah untuk dengan adalah akan sekarang berhasil"),
    step=words("(?:saya|aku|kita)_(?:akan|perlu|sedang|cek|coba) mari biar(?:kan)?_saya sebentar"),
    not_now=words("jika kalau bila besok"),
    asks=words("silakan tolong"),
    sorry=words("maaf"),
)
CHINESE = Language(
    common=anywhere("[一-鿿]{2}"),
    step=anywhere("""
        [让讓]我(?!知道) 稍[等候] 我(?:现在|这就|马上)(?!已|有|明白|知道)
        我们?(?:现在|現在|接下来)?(?:[来來先再去会會要]|(?<!们)[将將]|需要|应该|继续|开始|帮你|正在)"""),
    terse_step=anywhere("""
        (?:^|，)(?:[现現]在(?!的)|接下来|首先|先|再|马上|正在|开始|继续|还?需要|顺便)(?![^，。]*(?:[你您已了会能]|是(?!否)|可以|应该|就行))"""),
    not_now=anywhere("如果 如需 若 的话 确认后 以后 下次 明天 随时 不会 记住 [你您].*我"),
    asks=anywhere("[请請](?!稍|求) 告诉我 [发给]我"),
    sorry=anywhere("抱歉 对不起 對不起"),
    dangling=anywhere(r"[和与或把将]\Z"),
)
JAPANESE = Language(
    common=anywhere("[ぁ-ヿ]"),
    step=anywhere(
        r"(?:ましょう|てみます|ていきます|中です)\W*\Z お待ちください (?:まず|次に|これから|今から).*ます\W*\Z"
    ),
    terse_step=anywhere(
        r"^[^はが]*(?<!願い)(?<!勧め)(?<!いた)[しべりきみ]ます(?<!あります)(?<!なります)(?<!できます)\W*\Z"
    ),
    not_now=anywhere("[れけ]ば たら なら 場合 明日 今後"),
    asks=anywhere("(?<!お待ち)ください"),
    sorry=anywhere("申し訳 すみません 失礼"),
    dangling=anywhere(r"[をにが]\Z"),
)
KOREAN = Language(
    common=anywhere("[가-힣]{2}"),
    step=anywhere("(?<!알)겠습니다 [할볼줄릴]게요 잠시만 중입니다"),
    not_now=anywhere("[시으다]면 내일 앞으로"),
    asks=anywhere("(?<!기다려_)주세요"),
    sorry=anywhere("죄송 미안"),
)

ALL = (
    ENGLISH,
    GERMAN,
    DUTCH,
    SCANDINAVIAN,
    FRENCH,
    SPANISH,
    PORTUGUESE,
    ITALIAN,
    POLISH,
    RUSSIAN_AND_UKRAINIAN,
    TURKISH,
    INDONESIAN,
    CHINESE,
    JAPANESE,
    KOREAN,
)


def of(text: str) -> list[Language]:
    """Returns the languages with the most common words in the text. A short text may fit several, or none."""
    counts = [len(language.common.findall(text)) for language in ALL]
    if not any(counts) and text.isascii() and _ENGLISH_ENDING.search(text):
        return [ENGLISH]
    return [language for language, count in zip(ALL, counts, strict=True) if count == max(counts) > 0]
