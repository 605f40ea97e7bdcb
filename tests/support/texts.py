"""Seeded mixed-topic texts of any length."""

import random

TOPICS = [
    (
        "attacker breach login phishing credentials malware account mailbox laptop token alert session invoice vendor",
        "The log shows a failed login and a phishing mail near the {} {}.",
    ),
    (
        "nginx proxy firewall config upstream certificate header timeout listener container volume subnet route cache",
        "The nginx config sets the {} for each {}.",
    ),
    (
        "launch roadmap milestone deadline owner budget hiring release sprint contract review draft schedule partner",
        "We agreed that the {} lead will send the {} by Friday.",
    ),
    (
        "option supplier lease pricing region migration capacity forecast tradeoff subscription growth margin demand",
        "Should we change the {} before the {} is known?",
    ),
    ("tomato compost seedling trellis mulch orchard pruning harvest greenhouse soil bean frost hedge pollinator", None),
    ("harbour ferry lighthouse tide sailor cargo anchor storm island voyage compass mooring channel beacon", None),
    ("violin rehearsal chorus tempo sonata conductor melody concert cello rhythm encore score harmony audience", None),
    ("flour dough oven yeast butter crust loaf starter kneading bakery pastry proofing rye crumb", None),
]
FRAMES = [
    "The {} near the {} was checked again, and the {} seemed to matter more than the {}.",
    "Most of the talk was about the {} and the {}, although the {} depends on the {}.",
    "Last season the {} changed the {}, so the {} now follows the {}.",
    "A note on the {} says that the {} is older than the {} but newer than the {}.",
]


def mixed_text(words, seed=0, headings=False):
    """Stretches of 300 to 900 words on eight topics in turn. Each paragraph has a tag such as ref17x."""
    chance = random.Random(seed)
    paragraphs, count, stretch = [], 0, 0
    while count < words:
        vocabulary, cue = TOPICS[stretch % len(TOPICS)]
        nouns, end = vocabulary.split(), min(words, count + chance.randint(300, 900))
        stretch += 1
        paragraphs += [f"## Part {stretch}: {nouns[0]} and {nouns[1]}"] if headings else []
        while count < end:
            frames = [*chance.choices(FRAMES, k=chance.randint(3, 6)), *filter(None, [cue])]
            sentences = [frame.format(*chance.sample(nouns, 4)) for frame in frames]
            paragraphs.append(" ".join([*sentences, f"See ref{len(paragraphs)}x."]))
            count += len(paragraphs[-1].split())
    return "\n\n".join(paragraphs) + "\n"
