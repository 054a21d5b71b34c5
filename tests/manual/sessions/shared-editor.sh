before() {
    cp "$ROOT/examples/shared-editor/board.flecs" .
}
