"""Phrases with no recordings, and speech that only sounds like a phrase. We wrote both lists."""

MORE_PHRASES = (
    "hey eve", "hey jarvis", "hey computer", "okay nabu", "hey mycroft", "hey rhasspy",
    "hey siri", "ok google", "hey friday", "hey hermes", "hey alfred", "hey nova",
    "hey atlas", "hey luna", "hey willow", "hey marvin", "hey gideon", "hey samantha",
    "hey bender", "hey kitt", "hey echo", "hi robot", "hello house", "okay home",
    "hey assistant", "yo homie", "cortana", "glados", "ziggy", "skynet",
    "bumblebee", "porcupine", "terminator", "blueberry", "grasshopper", "snowboy",
    "jeeves", "winston", "sebastian", "abracadabra", "open sesame", "home assistant",
    "wake up sherlock", "what's up doc", "R2-D2", "hal 9000", "beam me up scotty",
    "mirror mirror on the wall",
)  # fmt: skip

NEAR_SOUNDING = {
    "hey eve": ("heavy", "hey Steve", "hey Dave", "hey Evelyn", "naive", "they leave", "hey you",
                "I believe", "behave", "hey, even so"),
    "computer": ("commuter", "compute", "competitor", "computation", "come here", "recruiter",
                 "come later", "a tutor"),
    "alexa": ("Alexander", "Alexandra", "Alexis", "Alex", "a Lexus", "election", "relax a bit",
              "elixir", "Melissa"),
    "jarvis": ("harvest", "service", "Travis", "nervous", "jars", "Marvin", "garbage", "Java"),
    "smart mirror": ("smart meter", "smart move", "small mirror", "smart hero", "start nearer",
                     "car mirror"),
    "athena": ("arena", "Athens", "a theme", "Serena", "antenna", "I think so"),
    "android": ("Andrew", "and Roy", "asteroid", "annoyed", "avoid", "and right"),
    "hey jarvis": ("hey Travis", "hey Marcus", "hey Charles", "a harvest", "hey Janice"),
    "hey mycroft": ("hey Microsoft", "hey Minecraft", "hey Michael", "aircraft"),
    "okay nabu": ("okay now", "okay thank you", "okay Naomi", "okay bamboo"),
    "hey siri": ("hey Sarah", "hey, seriously", "a series", "hey silly"),
    "hey luna": ("hey Lucy", "hey tuna", "a balloon", "hey Linda"),
    "hey nova": ("hey Noah", "hangover", "hey Nora", "hey, November"),
    "hey friday": ("hey Freddy", "highway", "hey, fried egg"),
    "terminator": ("terminal", "germinate", "elevator"),
    "blueberry": ("blackberry", "February", "blue ferry"),
}  # fmt: skip

OTHER_LANGUAGES = {
    "de": ("Hallo Jürgen", "guten Morgen Haus", "hör zu Küche", "Computer"),
    "fr": ("bonjour maison", "salut Gaston", "écoute-moi Léa", "ordinateur"),
    "ru": ("привет дом", "слушай Маруся", "эй помощник", "компьютер"),
}
