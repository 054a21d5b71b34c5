before() {
    echo 'ship {}' >scene.flecs
}
