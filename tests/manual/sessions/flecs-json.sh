before() {
    echo 'struct Position(x: f32, y: f32)' >types.flecs
    world='{"results": [{"name": "ship", "components": {"Position": {"x": %s, "y": 2}}}]}'
    printf "$world" 1 >before.json
    printf "$world" 3 >now.json
}

after() {
    cairn show now.car | grep -F 'Position: {x: 3, y: 2}'
}
