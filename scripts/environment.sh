# Sourced by scripts/run and scripts/test. `install EXTRAS` makes .venv and installs Riata in it, if need be.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

find_python() {
    local candidate
    for candidate in ${PYTHON:-python3 python3.12 python3.11 python}; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "Riata needs Python 3.11 or 3.12. Install one, or name it in the variable PYTHON." >&2
    return 1
}

install() {
    local stamp=$venv/.installed-$1 wanted python
    wanted="$root $(cat "$root/pyproject.toml" "$root/requirements.txt" | cksum)"
    if [[ -x $venv/bin/riata && $(cat "$stamp" 2>/dev/null) == "$wanted" ]]; then
        return
    fi
    echo "Installing Riata into $venv; this takes a few minutes." >&2
    if [[ ! -x $venv/bin/pip ]]; then
        python=$(find_python)
        "$python" -m venv "$venv"
    fi
    # The pip that comes with Python 3.12.1 cannot resolve torch's CUDA libraries.
    "$venv/bin/python" -m pip install --quiet "pip>=25" >&2
    # An older checkout put xgboost-cpu here, whose files xgboost would overwrite.
    "$venv/bin/python" -m pip uninstall --quiet --quiet --yes xgboost-cpu >&2
    "$venv/bin/python" -m pip install --quiet --constraint "$root/requirements.txt" --editable "$root[$1]" >&2
    echo "$wanted" >"$stamp"
}
