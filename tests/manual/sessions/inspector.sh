before() {
    cp "$ROOT"/examples/scene/*.flecs .
}

after() {
    curl -f "http://$address/api/entity?entity=harbour.ferry" | grep -E '"x": ?7'
}
