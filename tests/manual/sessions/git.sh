commit_at() {
    echo "flagship { Position: {x: $1} }" | cairn snapshot - --with types.flecs -o world.json
    git add .
    git commit -m "Move to $1"
}

before() {
    git init --initial-branch main
    git config user.name test
    git config user.email test@example.invalid
    echo 'struct Position(x: f32, y: f32)' >types.flecs
    commit_at 1
    git switch -c other
    commit_at 5
    git switch main
    commit_at 6
}
