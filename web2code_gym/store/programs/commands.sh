#!/bin/bash
# The commands that a sandbox has beside the system's. Each is this script under another name.
own=$WEB2CODE_HOME/programs
export PYTHONUSERBASE=$WEB2CODE_HOME

# All environments of a site share its packages, so one is only a folder of links.
make_venv() {
    local folder programs
    while (($#)); do
        case $1 in -p | --python | --prompt) shift ;; -*) ;; *) folder=$(realpath -m -- "$1") ;; esac
        shift
    done
    [ -n "$folder" ] || { echo "venv: error: no folder was given" >&2; exit 2; }
    mkdir -p "$folder/bin" || exit
    IFS=: read -ra programs <<<"$WEB2CODE_PIP"
    find "${programs[@]/%//bin}" -type f -exec ln -sft "$folder/bin" {} \; 2>/dev/null
    ln -sft "$folder/bin" "$WEB2CODE_HOME"/commands/{python,pip}*
    echo "home = /usr/bin" >"$folder/pyvenv.cfg"
    printf 'export VIRTUAL_ENV=%q\nexport PATH="$VIRTUAL_ENV/bin:$PATH"\ndeactivate() { unset VIRTUAL_ENV; }\n' \
        "$folder" >"$folder/bin/activate"
}

postgresql() {
    local data=$WEB2CODE_HOME/postgresql
    case $1 in
        start | restart)
            [ -d "$data" ] || initdb --username=postgres --auth=trust --no-sync "$data" >/dev/null || exit
            pg_ctl status -D "$data" >/dev/null ||
                pg_ctl start -s -D "$data" -l "$data.log" -o "-F -k /tmp -c shared_buffers=32MB" ||
                { cat "$data.log"; exit 1; }
            ;;
        *) pg_ctl "$1" -D "$data" ;;
    esac
}

redis() {
    case $1 in
        start | restart)
            redis-cli ping &>/dev/null || redis-server --daemonize yes --dir /tmp --save "" >/dev/null || exit
            for _ in {1..100}; do redis-cli ping &>/dev/null && return; sleep 0.05; done
            return 1
            ;;
        stop) redis-cli shutdown ;;
        *) redis-cli ping ;;
    esac
}

serve() {
    case $1 in
        postgres*) command -v initdb >/dev/null && { postgresql "$2"; exit; } ;;
        redis*) command -v redis-server >/dev/null && { redis "$2"; exit; } ;;
    esac
    echo "$1 is not installed, and can't be. Use SQLite." >&2
    exit 1
}

case ${0##*/} in
    npm | npx | pnpm | yarn | corepack) exec "$WEB2CODE_NODE/bin/node" "$own/npm.cjs" "${0##*/}" "$@" ;;
    pip*) exec /usr/bin/python3 "$own/pip_install.py" "$@" ;;
    virtualenv) make_venv "$@" ;;
    python*)
        case "$1 $2" in
            "-m pip") exec /usr/bin/python3 "$own/pip_install.py" "${@:3}" ;;
            "-m venv" | "-m virtualenv") make_venv "${@:3}" ;;
            "-m ensurepip") ;;
            *) exec /usr/bin/python3 "$@" ;;
        esac
        ;;
    service) serve "$1" "$2" ;;
    systemctl) serve "$2" "$1" ;;
    pg_ctlcluster) serve postgresql "${@: -1}" ;;
    # There is only one user, who may do all that can be done.
    sudo)
        while [[ $1 == -* ]]; do
            case $1 in -u | -g | -iu) shift ;; esac
            shift
        done
        exec env "$@"
        ;;
    su)
        while (($#)) && [ "$1" != -c ]; do shift; done
        exec bash -c "$2"
        ;;
esac
