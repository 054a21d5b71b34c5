before() {
    cp "$ROOT/examples/cave/release-1.cairn" .
}
