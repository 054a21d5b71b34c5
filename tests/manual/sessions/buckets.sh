before() {
    echo 'ship {}' >scene.flecs
    cairn init world.repo
    cairn commit world.repo scene.flecs -m Begin
    export PYTHONPATH=$ROOT/tests/bucket
    start 'python3 -Buc "import mock, time; print(mock.Mock().url); time.sleep(300)"'
    export AWS_ENDPOINT_URL=$url AWS_ACCESS_KEY_ID=test-access AWS_SECRET_ACCESS_KEY=test/secret+key
}

after() {
    same_root world.repo copy.repo
}
