"""The wording of syntax errors: a common cause where one fits, and otherwise what could stand there."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

from lark import Token

from riata.errors import NOT_UTF8

END = "$END"
Complaint = tuple[Token, str]

_OTHER_OPERATORS = {"G": "[]", "F": "<>"}
PAST_PREFIXES = ("Y", "Z", "O", "H")
NO_PAST = "FSP has no past operators; a fluent can remember an action"
_OTHER_INFIXES = dict.fromkeys("RV", "FSP has no release; write b W (a && b)")
_OTHER_INFIXES |= {"M": "FSP has no strong release; write b U (a && b)"} | dict.fromkeys("ST", NO_PAST)
_COUNTED = re.compile(
    r"(?:^| )(?:[XFGUWYZOH]|<>|\[\]) (?:[<>]=?|=|\[ \d+(?: \.\.(?: \d+)?)? (?:[,:]|\] \S+))$"
)
"""The end of the tokens, with blanks between them, where a count is refused. `[2]` alone is an action."""
_NO_SET = "is not a set declared above, and an action starts with a small letter"
_CONNECTIVES = ("->", "<->", "&&", "||", "U", "W")
_AFTER_ACTION = ("->", ".", "[", ":", ",", "}", "/", ">", ")")
_OPENERS = {"(": ")", "[": "]", "{": "}"}
_MTSA_WORDS = ("controller", "controllerSpec", "def", "include", "component", "abstract")
_BEFORE_FORMULA = ("ASSERT", "CONSTRAINT", "LTL_PROPERTY")
_KINDS = {
    "UPPER": "a capitalised name",
    "LOWER": "an action",
    "NUMBER": "an expression",
    "STRING": "a file name in quotes",
    "UNTIL": "'U'",
    "WEAK_UNTIL": "'W'",
    END: "the end",
}
# Where the key is awaited, so are the tokens that start or continue the same thing.
_SUMMARIES = {
    "CONST": ("a definition", None),
    "NEXT": ("a formula", None),
    "NUMBER": ("an expression", None),
    "STAR": ("an operator", "+ - * / % << >> < <= > >= == != & ^ | && ||"),
}


def describe_character(character: str) -> str:
    if character in "\ufffd\0":  # UTF-16 puts a zero byte beside each ASCII character
        return NOT_UTF8
    if character == '"':
        return "this quotation mark is never closed"
    return f"{character!r} has no meaning in FSP"


def describe_token(
    tokens: Sequence[Token], number: int, awaited: Collection[str], spellings: Mapping[str, str], start: str
) -> Complaint:
    """The token to point at, and what to say, when the parser refuses `tokens[number]`."""
    read, token = tokens[:number], tokens[number]
    unclosed = _unclosed(read)
    if token.type == END and unclosed:
        return unclosed[-1], f"this {unclosed[-1].value!r} is never closed"
    if token.value in _MTSA_WORDS and not unclosed:
        return token, f"{token.value} belongs to another dialect of FSP than that of LTSA 3.0"
    is_keyword = token.value.isalpha() and token.type in spellings
    if is_keyword and "LOWER" in awaited and tokens[number + 1].value in _AFTER_ACTION:
        return token, f"{token.value!r} is a reserved word, so it cannot name an action or a variable"
    if token.type == "NUMBER" and read and read[-1].value == ".":
        return token, f"write an index in square brackets, as [{token.value}], in place of .{token.value}"
    keyword = _last_definition(read)
    is_formula = start == "formula" or (keyword is not None and keyword.type in _BEFORE_FORMULA)
    describe = _about_formula if is_formula else _about_process
    if read and (complaint := describe(read, token, awaited, bool(unclosed))):
        return complaint
    return token, f"expected {_listing(awaited, spellings)}, but found {_shown(token)}"


def _about_formula(
    read: Sequence[Token], token: Token, awaited: Collection[str], in_brackets: bool
) -> Complaint | None:
    before, at_top = read[-1], not in_brackets and any(earlier.type in _BEFORE_FORMULA for earlier in read)
    if token.value not in _CONNECTIVES and _COUNTED.search(" ".join([*read[-6:], token])):
        return token, "FSP has no counted operators; write X once for each step"
    if token.value in _OTHER_INFIXES and "UNTIL" in awaited:
        return token, _OTHER_INFIXES[token.value]
    if before.value in PAST_PREFIXES and (token.type in ("UPPER", "LOWER") or token.value in ("!", "(")):
        return before, NO_PAST
    if token.value in _CONNECTIVES and "NEXT" not in awaited and not at_top:
        return token, "U, W, -> and <-> do not chain; put one of them in brackets"
    for culprit in (token, before):
        if at_top and culprit.value in _CONNECTIVES and "NEXT" not in awaited:
            return culprit, f"put brackets round a formula that has {culprit.value!r} at its top"
    if before.value in _OTHER_OPERATORS and before.type == "UPPER":
        return before, f"in FSP, write {_OTHER_OPERATORS[before.value]} for the operator {before.value}"
    if token.value in ("&", "|"):
        return token, f"in a formula, write {2 * token.value} for {token.value}"
    return None


def _about_process(
    read: Sequence[Token], token: Token, awaited: Collection[str], in_brackets: bool
) -> Complaint | None:
    before = read[-1]
    if token.value == "]" and before.type == "UPPER" and read[-2].value == ":":
        return before, f"{before.value} is not a range or a set declared above"
    if token.type == "UPPER" and "SET_NAME" in awaited:
        return token, f"{token.value} {_NO_SET}"
    if token.value == "->" and before.type == "UPPER":
        return before, f"{before.value} {_NO_SET}"
    if token.value in (")", "|") and "ARROW" in awaited:
        return token, "an action needs '->' and then a process, whose name starts with a capital letter"
    if set(awaited) == {"SEMICOLON"}:
        return token, "a process with arguments needs ';' after it; a local process takes indices, as in P[1]"
    if token.value == "[" and before.type == "UPPER" and "LPAR" in awaited and not in_brackets:
        return token, f"only a local process has indices; write {before.value} = {before.value}[0] first"
    starts_anew = token.type in (END, "UPPER", "OR") or (token.value.isalpha() and token.type != "LOWER")
    if starts_anew and not in_brackets and "DOT" in awaited and "BACKSLASH" in awaited:
        return token, f"the definition before {_shown(token)} needs a '.' at its end, or a ',' if it goes on"
    return None


def _shown(token: Token) -> str:
    return "the end" if token.type == END else repr(token.value[:40])


def _unclosed(tokens: Sequence[Token]) -> list[Token]:
    unclosed: list[Token] = []
    for token in tokens:
        if token.value in _OPENERS:
            unclosed.append(token)
        elif unclosed and token.value == _OPENERS[unclosed[-1].value]:
            unclosed.pop()
    return unclosed


def _last_definition(tokens: Sequence[Token]) -> Token | None:
    """The token before the name of the last definition whose '=' has been read."""
    depth, before_name, found = 0, None, None
    for number, token in enumerate(tokens):
        depth += (token.value == "(") - (token.value == ")")
        if token.type == "UPPER" and not depth:
            before_name = tokens[number - 1] if number else None
        elif token.value == "=" and not depth:
            found = before_name
    return found


def _listing(awaited: Collection[str], spellings: Mapping[str, str]) -> str:
    words = {
        _KINDS.get(kind) or repr(spellings[kind]) for kind in awaited if kind in _KINDS or kind in spellings
    }
    for kind, (summary, covered) in _SUMMARIES.items():
        if kind in awaited:
            if covered is None:
                return summary
            words = words - set(map(repr, covered.split())) | {summary}
    *others, last = sorted(words) or [_KINDS[END]]  # Lark's last state lists nothing
    return f"{', '.join(others)} or {last}" if others else last
