from vcd.reader import TokenKind, tokenize


def read_vcd(path):
    """By dotted name: the value at each time before the last."""
    scopes, names, now, waves, time = [], {}, {}, {}, 0
    with path.open("rb") as file:
        for token in tokenize(file):
            if token.kind is TokenKind.SCOPE:
                scopes.append(token.data.ident)
            elif token.kind is TokenKind.UPSCOPE:
                scopes.pop()
            elif token.kind is TokenKind.VAR:
                names[token.data.id_code] = ".".join([*scopes, token.data.reference])
            elif token.kind is TokenKind.CHANGE_TIME:
                for code, value in now.items():
                    waves.setdefault(names[code], []).extend([value] * (token.data - time))
                time = token.data
            elif token.kind.name.startswith("CHANGE"):
                is_bit = token.kind is TokenKind.CHANGE_SCALAR and token.data.value.isdigit()
                now[token.data.id_code] = int(token.data.value) if is_bit else token.data.value
    return waves
