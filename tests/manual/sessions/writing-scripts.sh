before() {
    cairn snapshot --with "$ROOT"/examples/scene/{types,harbour}.flecs -o save.car
}

after() {
    same_root save.car world.flecs
}
