"""PSL's tokens, and the constructs among them that are not LTL or CTL in other words."""

from __future__ import annotations

from riata.frontends.smv.lexer import RESERVED, Tokens, token_pattern

_STRONG = r"(?:until|before|within|whilenot)!_?|(?:eventually|next(?:_event)?(?:_[ae])?|X)!"
_SIGNS = r"\|->|\|=>|\|\||&&|==|\[\*|\[=|\[->|\[\+\]"
_WORDS = "always never until until_ before before_ next_a next_e next_event next_event_a next_event_e"
_CONSTRUCTS = {sign: f"the suffix implication {sign}" for sign in ("|->", "|=>")}
_CONSTRUCTS |= {
    f"{word}{end}": f"{word}{end}" for word in ("within", "whilenot") for end in ("", "_", "!", "!_")
}
_CONSTRUCTS |= {"abort": "abort", "@": "clocks (@)"}
_FUNCTIONS = frozenset(["prev", "rose", "fell", "stable", "ended", "onehot", "onehot0", "countones"])


class PslTokens(Tokens):
    """As in NuSMV, a `!` that touches an operator belongs to it: `X!a` is `X! a`, and `X !a` is not."""

    pattern = token_pattern(f"{_STRONG}|{_SIGNS}")
    reserved = RESERVED | {*_WORDS.split(), *_CONSTRUCTS, "forall", "forany", "W"}

    def unchecked_construct(self) -> str | None:
        """The name of one that lies ahead. An operator on sequences says more than their braces do."""
        found, before = None, None
        for place, (kind, word, _) in enumerate(self._tokens[:-1]):
            following = self._tokens[place + 1][0]
            if kind in _CONSTRUCTS:
                return _CONSTRUCTS[kind]
            if word in _FUNCTIONS and following == "(":
                return f"the function {word}"
            if before in ("forall", "forany") and following == "[":
                return f"{before} over an array"
            if (kind == "{" and before not in ("in", "union")) or kind in ("[*", "[=", "[->", "[+]"):
                found = "sequences (SEREs)"
            before = kind
        return found
