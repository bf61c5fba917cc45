"""Which phrases the wake decision is fitted on, and which it is reported on. We wrote the lists."""

# The recordings name no speakers, so each collection goes whole to one side.
RECORDED = {
    "fit": ("operator", "think engine", "onward"),
    "report": (
        "hey chatterbox", "hey computer", "hey jarvis", "hey mycroft", "okay nabu",
        "alexa", "computer", "jarvis", "smart mirror", "athena", "android",
    ),
}  # fmt: skip

# Said by synthetic voices, alone and after each of the greetings.
FIT_GREETINGS = ("hey", "hey", "hey", "hey", "okay", "okay", "hi", "hello", "")
FIT_NAMES = (
    "abby", "ada", "aiden", "albus", "amber", "anton", "archie", "aria", "astro", "aurora",
    "axel", "bailey", "banjo", "barnaby", "basil", "baxter", "benny", "biscuit", "blinky", "bob",
    "bolt", "boris", "bruno", "buddy", "butler", "buzz", "calypso", "captain", "casper", "chief",
    "chip", "chloe", "cleo", "clyde", "cooper", "cosmo", "cricket", "daisy", "dalek", "dexter",
    "dobby", "domo", "dot", "duke", "edgar", "elmo", "emma", "fable", "felix", "finn",
    "flick", "frodo", "gadget", "gandalf", "genie", "george", "gizmo", "goblin", "grace", "gus",
    "hank", "harold", "hazel", "hector", "holly", "homer", "hugo", "ian", "igor", "iris",
    "ivy", "jack", "jasper", "jinx", "joe", "juno", "kai", "karen", "kiwi", "kodi",
    "leo", "lily", "loki", "lumos", "mabel", "mango", "max", "merlin", "milo", "mimi",
    "minerva", "mochi", "monty", "morgan", "nelly", "neo", "nimbus", "noodle", "olive", "ollie",
    "opal", "oracle", "orion", "oscar", "otto", "ozzy", "pablo", "penny", "pepper", "phoebe",
    "pickle", "pip", "pixel", "pluto", "poppy", "quincy", "ralph", "rex", "rhea", "ringo",
    "rocky", "rosie", "ruby", "rufus", "sage", "sam", "sparky", "spock", "sprocket", "stella",
    "sue", "sunny", "tango", "tardis", "teddy", "tess", "theo", "thor", "toaster", "toby",
    "trixie", "uma", "vega", "vesper", "victor", "vixen", "waffle", "wally", "wanda", "watson",
    "wren", "xander", "yoda", "yuki", "zed", "zelda", "zeus", "zorro", "zuzu", "B 4",
    "kwikset", "lexxi", "mykah", "nyx", "phyn", "qubo", "ryker", "tymber", "zyra", "unit 7",
)  # fmt: skip
FIT_OTHERS = (
    "good morning castle", "listen up machine", "activate the system", "attention please",
    "wakey wakey", "hocus pocus", "red alert", "engage warp drive", "oh great wizard",
    "rise and shine little robot", "are you there", "excuse me", "pineapple", "avocado",
    "dragonfly", "marshmallow", "mission control", "number five", "yo dude", "supercomputer",
)  # fmt: skip

SYNTHETIC_REPORTED = (
    "hey eve", "hey jarvis", "hey computer", "okay nabu", "hey mycroft", "hey siri", "ok google",
    "hey friday", "hey hermes", "hey alfred", "hey nova", "hey atlas", "hey luna", "hey willow",
    "hey marvin", "hey gideon", "hey samantha", "hey bender", "okay home", "hey assistant",
)  # fmt: skip
# Listened for in speech that holds none of them, beside the phrases above.
MORE_PHRASES = (
    "hey echo", "hi robot", "hello house", "yo homie", "cortana", "glados", "skynet", "bumblebee",
    "porcupine", "terminator", "blueberry", "grasshopper", "winston", "sebastian", "abracadabra",
    "open sesame", "home assistant", "wake up sherlock", "what's up doc", "hal 9000",
    "beam me up scotty", "mirror mirror on the wall",
)  # fmt: skip
# Short or everyday, to see whether the advice against such phrases is earned.
POOR_PHRASES = (
    "Hal",
    "Eve",
    "Jeeves",
    "Kit",
    "house",
    "okay",
    "hello",
    "listen",
    "come on",
    "home",
)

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

SPANISH = ("ey ordenador", "oye casa", "hola Lucía", "buenos días mayordomo", "escúchame Pepe")
