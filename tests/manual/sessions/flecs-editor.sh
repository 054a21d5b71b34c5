before() {
    command -v flecs-editor || { echo 'Flecs is not installed' && exit 77; }
}
