# What every page's session starts with. A page's file in sessions/ may then define `before`, which
# makes what the page takes as given, and `after`, which checks what it does not show.

before() { :; }
after() { :; }

# The manual's servers are on port 4000, and here on any free one.
address=127.0.0.1:0

# Starts a server, and sets `url` to the first line that it prints.
start() {
    exec {server}< <(eval "exec $1" 2>>"$HOME/server.log")
    read -r -t 60 -u $server url || { cat "$HOME/server.log" && false; }
}

# step NUMBER COMMAND
step() {
    local command=${2//127.0.0.1:4000/$address}
    case $command in
    before | after)
        set -e
        $command
        set +e
        ;;
    *'&')
        start "${command%&}" && address=$(cut -d / -f 3 <<<"$url") && TOKEN=${url##*token=}
        ;;
    *)
        eval "$command"
        ;;
    esac >"$HOME/$1.printed" 2>&1
    echo $? >"$HOME/$1.status"
}

same_root() {
    first=$(cairn snapshot "$1")
    [ "$first" = "$(cairn snapshot "$2")" ]
}

