before() {
    echo 'struct Position(x: f32, y: f32)' >types.flecs
    echo 'level { ship { Position: {1, 2} } }' >scene.flecs
}

after() {
    cairn show merged.flecs | grep -F 'Position: {x: 4, y: 9}'
}
