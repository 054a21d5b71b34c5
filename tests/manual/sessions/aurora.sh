after() {
    same_root again.toml level.toml
    same_root patched.car later.car
    cairn show ships.car | grep -F 'Spot: {east: 0.5, north: 2}'
}
