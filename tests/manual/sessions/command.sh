before() {
    cp "$ROOT"/examples/scene/*.flecs .

    id='sync.Id: "000102030405060708090a0b0c0d0e0f"'
    site='struct Title(text: string); site { intro { Title: {"%s"} }; %s { %s } }'
    printf "$site" Hello old "$id" | cairn snapshot - -o old.car
    printf "$site" Hi new "$id" | cairn snapshot - -o new.car
    printf "$site" Ahoy old "$id" | cairn snapshot - -o other.car

    ship='struct Position(x: f32, y: f32); ship { Position: {%s} }; %s'
    printf "$ship" 1 'raft {}' | cairn snapshot - -o base.car
    printf "$ship" 5 '' >ours.flecs
    printf "$ship" 6 'raft { Position: {1} }' | cairn snapshot - -o theirs.json

    echo 'struct Health(hp: i32); struct Speed(v: f32); hero { Health: {9}; Speed: {1} }' >level-1.flecs
    { cat level-1.flecs && echo 'chest {}'; } >level-2.flecs
    echo 'hero { Health: {4} }' | cairn snapshot level-1.flecs - -o save.car
    echo 'struct Health(points: i32); struct Speed(v: f64)' >types-2.flecs
    echo 'Health: rename hp to points' >saves.rules
}

after() {
    cairn show new.car >shown
    grep -x chest shown
    grep -F 'Health: {points: 4}' shown
}
