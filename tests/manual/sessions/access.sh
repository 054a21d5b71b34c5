before() {
    echo 'level { east {}; west {} }' >level.flecs
    cairn init team.repo
    cairn commit team.repo level.flecs -m Begin
}

after() {
    same_root team.repo@HEAD~1 block.flecs
    if cairn access team.repo level.east --actor "$key"; then false; fi
}
