"""Turns the wording of a task into a request as a person might type it, and into a thinking part."""

import re
from random import Random

from grammar import draw

WRITE = (
    "[write|write|write|create|define|make|implement|give me|I need|I want|please write|can you write|write me|show me]"
)
FUNCTION = "a [|||Python|simple|short] [function|function|function|function|method|helper|program]"
NAMED = "[called|named] $name"
PYTHON_FRAMES = [
    f"{WRITE} {FUNCTION} [that|that|which] {{does}}",
    f"{WRITE} {FUNCTION} [that|that|which] {{does}}",
    f"{WRITE} {FUNCTION} to {{do}}",
    f"{WRITE} {FUNCTION} [in Python|] [that {{does}}|to {{do}}]"
    "[| and return the result| and returns the result| in Python]",
    "[a|a Python|Python|] function [that {does}|to {do}]",
    "[|||please|in Python,|write code to|Python code to|write Python code to] {do}",
    "[how do I|how to|how can I|] {do} [|in Python]",
]
NAMED_FRAMES = [
    f"{WRITE} {FUNCTION} {NAMED} [that {{does}}|which {{does}}|to {{do}}]",
    f"[{WRITE} a|a|] [|Python] function {NAMED} [that {{does}}|to {{do}}]",
    f"{WRITE} a [|Python] function $name [that {{does}}|to {{do}}]",
    f"{WRITE} {FUNCTION} [that {{does}}|to {{do}}][, and|.] [call|name] it $name",
]
SHOW = (
    "[show|list|find|get|give me|show me|return|what is|what are|what are|tell me|"
    "display|select|please list|I want|can you show|what's|]"
)

PYTHON_OPENERS = "[We need to|The task is to|The function must]"
SQL_OPENERS = "[We need|This uses|The query reads]"
CLOSERS = "[||That is all it takes.|Now write it down.]"


def python_request(wording: str, named: bool, random: Random) -> str:
    """A request for a function. If `named`, it asks for the name `$name`."""
    if wording.startswith("the ") and not named and random.random() < 0.1:
        return wording.removeprefix(draw("[the|]", random)).strip()
    do = _verb_phrase(wording, random)
    verb, rest = do.split(" ", 1)
    does = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(ch|sh|o)$", r"\1e", verb)) + "s " + rest
    # "the sum of a list" can also be asked for as "takes a list and returns its sum".
    parts = re.fullmatch(r"the (.+) (?:of|in) ((?:an?|two) .+)", wording)
    if parts and random.random() < 0.25:
        result = draw(f"[the|{'their' if parts[2].startswith('two') else 'its'}] {parts[1]}", random)
        do, does = f"take {parts[2]} and return {result}", f"takes {parts[2]} and returns {result}"
    return draw(random.choice(NAMED_FRAMES if named else PYTHON_FRAMES), random).format(do=do, does=does)


def sql_request(wording: str, random: Random) -> str:
    """A question or an order."""
    if not wording.startswith(("the ", "all ", "everything ")):
        return wording
    if random.random() < 0.15:
        wording = wording.removeprefix("the ")
    return f"{draw(SHOW, random)} {wording}".strip()


def typed(request: str, random: Random) -> str:
    """The request with a person's choice of letter case and final punctuation."""
    asks = request.startswith(("how", "what", "which", "where", "can", "in wh"))
    ending = random.choice(["?", "?", "?", "", "."] if asks else [".", ".", ".", ".", "", "", "", "!", ", please."])
    if random.random() < 0.25:
        return request.lower() + ending
    return re.sub(r"(^|\. )(\w)", lambda match: match[1] + match[2].upper(), request) + ending


def with_slip(wording: str, random: Random) -> str:
    """The wording with a letter lost, an article lost or a stray word added, so that no word has to be exact."""
    words = wording.split()
    at = random.randrange(1, len(words)) if len(words) > 1 else 0
    word = words[at]
    if word in ("a", "an", "the"):
        del words[at]
    elif word.isalpha() and len(word) > 5:
        lost = random.randrange(2, len(word))
        words[at] = word[:lost] + word[lost + 1 :]
    elif at > 0:
        stray = "".join(random.choices("abcdefghiklmnoprstuvwy", k=random.randint(2, 4)))
        words.insert(at, draw(f"[just|some|my|our|this|any|given|input|whole|{stray}|{stray}]", random))
    return " ".join(words)


def python_thinking(goal: str, hint: str, random: Random) -> str:
    """What is asked, how to do it, and sometimes a last word."""
    verb = {"the": "find ", "if": "check "}.get(goal.split()[0], "")
    return draw(f"{PYTHON_OPENERS} {verb}{goal}. {hint} {CLOSERS}", random)


def sql_thinking(query: str, hint: str, random: Random) -> str:
    """Which tables are needed, what to do with them, and sometimes a last word."""
    tables = list(dict.fromkeys(re.findall(r"(?:FROM|JOIN) ([$\w]+)", query)))
    named = f"{' and '.join(tables)} {'tables' if len(tables) > 1 else 'table'}"
    return draw(f"{SQL_OPENERS} the {named}. {hint} {CLOSERS}", random)


def _verb_phrase(wording: str, random: Random) -> str:
    if wording.startswith("the "):
        return draw(f"[return|return|find|compute|calculate|get|give] {wording}", random)
    if wording.startswith("if "):
        return draw(f"[check|check|test|tell|determine|return|return True|decide] [if|whether] {wording[3:]}", random)
    return wording
