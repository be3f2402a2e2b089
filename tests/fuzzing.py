"""Seeded damage to good input. SIFTWELL_FUZZ=20 makes every such test twenty times as long."""

import os
import random
import re
import traceback

import siftwell

ODD = [
    *"'\"`()[]{},.:;-+*/\\%$&#@!?|<>=~ \t\n\r\0",
    *["", "0", "-1", "1e999", "9" * 30, "9" * 5000, "0.5", "٣", "²", "é", "😀", "\ufeff", "\u2028", "null", "true"],
    *["0000-00-00", "9999-12-31", "24:00", "${", "${x}", "&a ", "*a", "<<: ", "!!binary ", "---", "/*", "[]", "{}"],
]


def rounds(usual):
    return range(usual * int(os.environ.get("SIFTWELL_FUZZ", "1")))


def damaged(text, seed, others=()):
    """With one or two words or signs replaced, repeated or left out, or the end cut off."""
    chance = random.Random(seed)
    parts = re.findall(r"\w+| +|\W", text) or [""]
    for _ in range(chance.randint(1, 2)):
        at = chance.randrange(len(parts))
        borrowed = chance.choice(re.findall(r"\w+|\S", chance.choice([text, *others])) or [""])
        parts[at] = chance.choice([chance.choice(ODD), parts[at] + chance.choice(ODD), borrowed, borrowed, ""])
    return "".join(parts[: chance.randrange(len(parts))] if chance.random() < 0.05 else parts)


def faults(attempt, inputs):
    """By the place where it arose, an input that gave neither a result nor a message about itself."""
    found = {}
    for given in inputs:
        try:
            attempt(given)
        except siftwell.SiftwellError as error:
            if re.search(r"(?:Binder|Parser|INTERNAL|Catalog) Error", getattr(error, "detail", "")):
                found.setdefault(str(error)[:60], repr(given)[:300])
        except Exception as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "siftwell" in frame.filename]
            place = f"{frames[-1].filename.rpartition('siftwell')[2]}:{frames[-1].lineno}" if frames else ""
            found.setdefault(f"{place} {type(error).__name__}", f"{str(error)[:200]}: {given!r:.300}")
    return found
