after() {
    cairn show camp.car | grep -F 'Unit: {hits: 35, speed: 1.5}'
}
