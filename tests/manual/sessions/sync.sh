before() {
    echo 'east {}' >world.flecs
}

after() {
    cairn show team.repo | grep door
}
