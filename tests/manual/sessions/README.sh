before() {
    cp "$ROOT"/examples/scene/*.flecs .
    sed 's/tonnes: 12/tonnes: 30/' harbour.flecs >edited.flecs
}
